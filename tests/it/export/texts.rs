//! Each command's result as plain text, whole.

use std::fs;

use insta::assert_snapshot;

use super::{printed, samples};

const AIR: &str = "airquality.csv airquality.dag";

#[test]
fn estimates_come_with_all_that_they_rest_on() {
    let folder = samples();
    let every_method = "--methods complete-case,ipw,dr,em,bayes,mi -m 5 --bootstrap 20";
    assert_snapshot!("mean", printed(&folder, &format!("estimate {AIR} {every_method}")));
    let logistic = "estimate bronchitis.csv bronchitis-1.dag --regress bronchitis~tar";
    assert_snapshot!("logistic", printed(&folder, logistic));
    fs::write(folder.path().join("m.dag"), "x -> a -> b  x -> R_a  a -> R_b  R_a -> R_b [dropout]")
        .unwrap();
    printed(&folder, "simulate m.dag -n 300 -o visits.csv");
    assert_snapshot!("dropout", printed(&folder, "estimate visits.csv m.dag --mean b"));
}

#[test]
fn rival_graphs_stand_side_by_side() {
    let folder = samples();
    let graphs = "bronchitis-1.dag bronchitis-2.dag bronchitis-3.dag bronchitis-4.dag";
    assert_snapshot!("compare", printed(&folder, &format!("compare bronchitis.csv {graphs}")));
    assert_snapshot!("search", printed(&folder, &format!("search {AIR} --top 3")));
}

#[test]
fn departures_imputations_and_simulations_are_laid_out() {
    let folder = samples();
    for (name, command) in [
        ("sensitivity", format!("sensitivity {AIR} --delta=-20,0 --gamma=0,0.01 --null 35")),
        ("impute", format!("impute {AIR} -m 3 -o long.csv")),
        ("truth", "simulate bronchitis-model.dag --truth --mean bronchitis".to_owned()),
        ("repeat", "simulate bronchitis-model.dag -n 300 --repeat 5 --mean bronchitis".to_owned()),
    ] {
        assert_snapshot!(name, printed(&folder, &command));
    }
}
