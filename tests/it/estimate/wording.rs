//! The words for every fact about questions, weighting and their models.

use lacuna::notice::*;

fn names(list: &str) -> Vec<String> {
    list.split(',').map(str::to_owned).collect()
}

fn qualifier() -> Qualifier {
    Qualifier { given: vec![("R_z".into(), false), ("R_w".into(), true)], hides_variables: true }
}

fn odds() -> ModelSubject {
    ModelSubject::Odds(names("R_x,R_y"), Qualifier::default())
}

fn outcomes() -> ModelSubject {
    ModelSubject::RowsMissing(names("x,y"))
}

fn rows(place: Whereabouts) -> Unsupported {
    Unsupported { variable: None, people: 1234.0, share: 0.0617, place, filter: None }
}

fn lines<T: ToString>(facts: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(facts.into_iter().map(|fact| fact.to_string())).join("\n")
}

#[test]
fn notices() {
    use FitNotice::*;
    let age = || "age".to_owned();
    let aliased = |partners| Aliased(lacuna::notice::Aliased { column: "lb".into(), partners });
    let places = [
        Whereabouts::With(vec![Extent::Level("sex".into(), "m".into()), Extent::Any(age())]),
        Whereabouts::With(vec![Extent::Under(age(), 20.0)]),
        Whereabouts::SuchAs(vec![Extent::Between(age(), 40.0, 47.5)]),
        Whereabouts::Corner(names("a,b,c")),
        Whereabouts::Cells("a=1, b=0".into()),
    ];
    let facts = [
        aliased(names("kg")),
        aliased(Vec::new()),
        NoProducts,
        AddedAssumption { term: odds(), others: 0 },
        AddedAssumption { term: odds(), others: 2 },
        PoorFit { missing: names("x,y"), rows: 120.0, expected: 40.4 },
        LargeWeight(61.237),
        FewRows { effective: 12.3 },
    ];
    let all = facts.into_iter().chain(places.map(|place| UnsupportedRows(rows(place))));
    insta::assert_snapshot!(lines(all.map(Notice::from).map(|it| format!("{}: {it}", it.code()))));
}

#[test]
fn reasons() {
    use FitReason::*;
    let y = || "y".to_owned();
    let tiny = |is_empty| TinyGroup {
        variable: "arm".into(),
        level: "c".into(),
        outcomes: names("y"),
        is_empty,
    };
    let old = lacuna::notice::Unsupported {
        variable: Some(y()),
        filter: Some("age<=69".into()),
        ..rows(Whereabouts::With(vec![Extent::Over("age".into(), 69.0)]))
    };
    let facts = [
        tiny(false),
        NoFiniteSolution { family: "logistic", outcome: "y=1".into() },
        NoInformation(names("a,b")),
        NumbersOverflow,
        OnceFilledIn(Box::new(tiny(true).into())),
        OnceFilledIn(Box::new(Reason::BadInput("y is constant".into()))),
        TermLost("arm=c".into()),
        CompleteCasesOnly,
        WeightingOnly,
        NeedsCopies,
        TooFewImputations,
        FractionsOfPeople,
        NoReproducingWeights,
        Unsupported(old),
        Unsupported(rows(Whereabouts::Corner(names("a,b")))),
        DoesNotApply("smoker=1".into()),
        NoCompleteRows(names("x,y")),
        NobodyPresent("v3".into()),
        NoRowsWith { missing: names("x"), observed: names("y,z") },
        PatternNeverOccurs { variable: y(), causes: names("x") },
        ChanceUnknown(y()),
        WeightsOverflow,
        NoRowsToFit(ModelSubject::Odds(names("R_y"), qualifier())),
        NotConverged(odds()),
        Unsaturable(odds(), lacuna::notice::Unsaturable::Continuous("age".into())),
        Unsaturable(outcomes(), lacuna::notice::Unsaturable::MoreCellsThan(65_536)),
        TooManyCoefficients { model: odds(), most: 600 },
        TooManyCoefficients { model: outcomes(), most: 600 },
        TooFewRows { model: outcomes(), coefficients: 9, rows: 8.0 },
        TooFewForProducts,
        TooManyPatterns { patterns: 500, rows: 300_000 },
        TooManyModels(500),
        NotNumeric(y()),
        NoLevels(y()),
        OutOfRange(TiltOverflow { gamma: 1e3, variable: y() }),
        NoOddsToTilt,
        NeverMissingAlone(y()),
        ArmHasGaps,
        TooManyLevelsToTilt(y()),
        CannotShift(y()),
        ShiftOfGroups(y()),
        NoBounds,
        GroupsUnknown("arm".into()),
        RangeNeeded(y()),
        OutsideRange { variable: y(), value: 9.0, range: (0.0, 8.0) },
    ];
    insta::assert_snapshot!(lines(facts.map(Reason::from)));
}

#[test]
fn models() {
    use Remark::*;
    let (x, g) = (|| "x".to_owned(), || "g".to_owned());
    let added = [
        AddedTerm::Curve(x()),
        AddedTerm::CurveBy(x(), g()),
        AddedTerm::Levels(x()),
        AddedTerm::Product(x(), g()),
    ];
    let span = |variable| Span { variable, from: 43.0, to: 55.5 };
    let alone = [
        AgainstCell("a=0, b=0".into()),
        NotRecorded("y".into()),
        NotFitted,
        NoRows,
        NoInformation,
        NeverMissing,
        Infinite,
        BothSidesCertain,
        TooLarge,
    ];
    let notes = [
        OddsNote::new(qualifier(), Vec::new()),
        OddsNote::new(qualifier(), vec![span(None), HeldAt(names("arm=a,sex=f"))]),
        OddsNote::new(Qualifier::default(), vec![RatioOfRatios, span(Some(x()))]),
    ];
    let notes =
        notes.into_iter().chain(alone.map(|it| OddsNote::new(Qualifier::default(), vec![it])));
    insta::assert_snapshot!(format!("{}\n{}", lines(added), lines(notes.flatten())));
}
