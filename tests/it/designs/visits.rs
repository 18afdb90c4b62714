//! The order of visits in time.

use lacuna::graph::Graph;
use lacuna::notice::{DesignReason, Reason};
use lacuna::report::describe::{self, Description};
use lacuna::study::Study;

use super::{analyse, file, noise, open, refusal};
use crate::it::facts::cause;

/// The first visit has the most gaps and the second the fewest, so their counts give the wrong order.
fn badly_attended(names: &str) -> String {
    file(&format!("x,{names}"), 200, |row| {
        let cell = |visit: usize, every: usize| match row % every {
            0 => "NA".to_owned(),
            _ => (noise(row + visit) + noise(row)).to_string(),
        };
        format!("{},{},{},{}", noise(row), cell(1, 3), cell(2, 11), cell(3, 7))
    })
}

fn order(study: &Study) -> String {
    Vec::from_iter(study.timeline().iter().map(|it| it.name.as_str())).join(",")
}

#[test]
fn names_give_the_order() {
    for (in_file, in_time) in [
        ("y1,y2,y3", "y1,y2,y3"),
        ("v10,v9,v1", "v1,v9,v10"),
        ("bdi.2m,bdi.1y,bdi.pre", "bdi.pre,bdi.2m,bdi.1y"),
        ("week6_sbp,month1_sbp,day3_sbp", "day3_sbp,month1_sbp,week6_sbp"),
        ("bmi,scorePost,scorePre", "scorePre,scorePost"),
        ("chol,copper,trig", ""),
        ("pm10,no2,b12", ""),
    ] {
        assert_eq!(order(&open(badly_attended(in_file), "")), in_time);
    }
}

#[test]
fn the_user_and_then_the_graph_overrule_the_names() {
    let mut study = open(badly_attended("y1,y2,y3"), "");
    for text in ["y3 -> R_y1; R_y1 -> R_y2; R_y3; x", "y3 -> y1 -> y2; R_y1; R_y2; R_y3; x"] {
        study.graph = Graph::parse(&format!("dag {{ {text} }}")).unwrap();
        assert_eq!(order(&study), "y3,y1,y2");
    }
    study.roles.visits = ["y2", "y1", "y3"].map(str::to_owned).into();
    assert_eq!(order(&study), "y2,y1,y3");
}

#[test]
fn dropout_follows_time_and_not_the_counts() {
    let data = badly_attended("a,b,c");
    let blanked = analyse(&data, "mean=c visits=a,b,c monotone methods=complete-case,dr");
    let completers = (0..200).filter(|row| row % 3 * (row % 11) * (row % 7) > 0).count();
    assert_eq!(blanked.diagnostics.unwrap().complete_rows, completers as f64);
    let first = analyse(&data, "mean=a visits=a,b,c monotone methods=complete-case");
    assert_eq!(first.terms[0].people, 133.0);
    let graph = open(&data, "preset=dropout visits=c,a,b").graph;
    assert!(graph.has_edge(graph.parse_edge("R_c -> R_a").unwrap()));
    for settings in ["monotone", "preset=dropout"] {
        assert_is!(
            cause(&refusal(&data, settings)),
            Reason::Design(DesignReason::NoOrderInTime(_))
        );
    }
}

#[test]
fn gaps_that_nest_are_dropout_only_among_visits() {
    let dropout = |names: &str| {
        let study = open(format!("{names}\n1,2\n2,NA\nNA,NA\n3,1\n"), "");
        (study.visits(), describe::json(&Description::of(&study).unwrap())["monotone"].is_object())
    };
    assert_eq!(dropout("chol,trig"), (None, false));
    assert_eq!(dropout("t1,t2"), (Some(vec!["t1".to_owned(), "t2".to_owned()]), true));
}
