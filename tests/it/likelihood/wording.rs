//! The words of every fact about a model.

use lacuna::notice::{AddedTerm, ChainSubject, CurveInAGap, ModelFamily, ModelLine};

use super::*;

fn names<const N: usize>(names: [&str; N]) -> Vec<String> {
    names.map(str::to_owned).to_vec()
}

fn lines(facts: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(facts.into_iter().map(|fact| fact.to_string())).join("\n")
}

#[test]
fn notices() {
    use ModelNotice::*;
    let assumption = |more| AddedAssumption { variable: "bmi".into(), other: "crp".into(), more };
    let notices = [
        SecondPeak { term: "mean".into(), value: 0.4321 },
        SparseTables,
        NormalThreshold("bmi".into()),
        SkewedPredictor("crp".into()),
        Truncated { expected_rows: 12.34 },
        MechanismOnly { copies: 8 },
        assumption(0),
        assumption(2),
    ];
    insta::assert_snapshot!(lines(
        notices.map(Notice::from).map(|it| format!("{}: {it}", it.code()))
    ));
}

#[test]
fn reasons() {
    use ModelReason::*;
    let (bmi, both) = (|| "bmi".to_owned(), || names(["bmi", "crp"]));
    let unseen =
        |where_missing| CausesUnseen { variable: bmi(), where_missing, causes: names(["crp"]) };
    let chains =
        |of| ChainsUnconverged { of, iterations: 12_800, r_hat: 1.234, effective_size: 21.6 };
    let reasons = [
        NeverObserved(bmi()),
        NotModelled(bmi()),
        TooFewObserved { variable: bmi(), rows: 4.0, parameters: 6 },
        TooManyParameters { most: 1500 },
        InteractionTooHigh { most: 8 },
        FullLawUnidentified { colluding: Vec::new() },
        FullLawUnidentified { colluding: both() },
        unseen(true),
        unseen(false),
        IcinWithoutCompleteRow,
        IcinWithoutLoneBlank(bmi()),
        IcinWithManyPatterns { most: 64, found: 70 },
        EqualityOfNumber { variable: bmi(), test: "bmi=30".into() },
        SubgroupOfMissingNumber { variable: bmi(), test: "bmi>30".into() },
        OnlyImputationsTellApart(both()),
        TooManyToSum(both()),
        TooManyToHold(both()),
        ExactDependence(bmi()),
        EmUnconverged { iterations: 1001 },
        NotAMaximum,
        FlatLikelihood { term: "mean".into() },
        RoughIntegral { term: "mean".into(), shift: 0.0123 },
        NoLittleTest { most_columns: 50 },
        PosteriorWithDesign,
        PosteriorWithFractions,
        TooManyPeople { most: 5e6 },
        ChainsTooSlow,
        chains(ChainSubject::ImputedValues(bmi())),
        chains(ChainSubject::Term("mean".into())),
        ScoreWithDesign,
        NotTruncated { rows: 3.0, variables: both() },
        ScoreOfLargerModel,
        ChanceOnBoundary("R_bmi".into()),
        TooManyEdges,
        NoGraphFitted(None),
        NoGraphFitted(Some(Box::new(NotAMaximum.into()))),
        IndicatorHiddenByDropout { variable: bmi(), indicator: "R_crp".into() },
        TooManyColumns { most: 1500 },
        TooManyImputedValues { most: 200_000_000 },
    ];
    insta::assert_snapshot!(lines(reasons.map(Reason::from)));
}

/// With groups, with an interaction, and in full tables.
#[test]
fn models_and_their_diagnostics() {
    let mut said = Vec::new();
    for (file, question) in [
        ("airquality.csv", "Ozone by Month"),
        ("airquality.csv", "Temp ~ Ozone + Wind + Ozone:Wind"),
        ("slovenia.csv", "independence ~ secession"),
    ] {
        let analysis =
            run(&study_of(&sample_table(file), "mar", question, &[Method::Em, Method::Mi]));
        let (report, mi) = (&analysis.likelihood, analysis.likelihood.mi.as_ref().unwrap());
        let little = report.little.as_ref().unwrap().reading();
        let models = [lines(&report.methods.model), lines(&mi.model)].join("\n");
        said.push(format!("# {question}\n{models}\n{}\n{little}\n", mi.drawn.sentence()));
    }
    let line = |family| ModelLine {
        modelled: names(["site"]),
        family,
        follows_outcome: false,
        given: Vec::new(),
        further: Vec::new(),
    };
    said.push(lines([ModelFamily::Logistic, ModelFamily::Discriminant].map(line)));
    said.push(
        CurveInAGap { term: AddedTerm::Curve("bmi".into()), variable: "crp".into() }.to_string(),
    );
    said.push(lacuna::likelihood::Priors.to_string());
    insta::assert_snapshot!(lines(said));
}
