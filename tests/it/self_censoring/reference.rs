//! Against the stacked equations that tests/reference/shadow.R solves.

use lacuna::fit::Basis;
use lacuna::question::Method;

use crate::it::estimate::{analyse, assert_close, found, read, study};

#[test]
fn gamma_the_mean_and_its_standard_error_match_r() {
    let cases = [
        (
            "sample-data/income.csv",
            "age -> {income R_income}; income -> {rent R_income}",
            "income",
            [0.066_212_226, 39.727_268_786, 0.289_156_989],
        ),
        (
            "tests/fixtures/estimate/incentive.csv",
            "age -> {drinks R_drinks}; {voucher drinks} -> R_drinks",
            "drinks",
            [0.173_332_418, 12.019_135_686, 0.184_050_010],
        ),
    ];
    for (file, graph, question, [gamma, mean, se]) in cases {
        let mut study = study(read(file), graph, question);
        (study.options.response_basis, study.options.outcome_basis) =
            (Basis::Linear, Basis::Linear);
        let analysis = analyse(&study);
        assert_close(analysis.witnessed.as_ref().unwrap().gamma.estimate.unwrap(), gamma, 1e-7);
        assert_close(found(&analysis, Method::Dr, "mean").estimate, mean, 1e-6);
        assert_close(found(&analysis, Method::Dr, "mean").se, se, 1e-4);
    }
}
