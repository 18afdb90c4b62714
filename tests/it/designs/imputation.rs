//! Imputed values keep what clusters share, and computed columns follow their parts.

use std::collections::HashMap;

use lacuna::data::{self, Table};
use lacuna::job::Job;
use lacuna::study::{self, Study};

use super::{on, open, try_open};
use crate::it::estimate::designs::{draw, kept};

/// The first completed copy.
pub fn completed(study: &Study) -> Table {
    let (mut bytes, job) = (Vec::new(), Job::default());
    study::impute(study, &job).unwrap().unwrap().write(&mut bytes, &job).unwrap();
    let table = data::read_bytes("copies", &bytes, &Default::default(), &job).unwrap();
    let rows = study.table().unwrap().rows();
    table.take(&Vec::from_iter(rows..2 * rows))
}

fn numbers(table: &Table, name: &str) -> Vec<f64> {
    let column = table.find(name).unwrap();
    (0..table.rows()).map(|row| column.cell(row).unwrap().parse().unwrap()).collect()
}

/// The variance of the clusters' means.
fn between(clusters: &[f64], values: &[f64]) -> f64 {
    let mut members: HashMap<u64, Vec<f64>> = HashMap::new();
    clusters
        .iter()
        .zip(values)
        .for_each(|(it, &value)| members.entry(*it as u64).or_default().push(value));
    lacuna::fit::variance(&Vec::from_iter(members.values().map(|own| lacuna::fit::mean(own))))
}

#[test]
fn clusters_differ_as_much_once_they_are_completed() {
    let (mut rows, mut effect, mut whole) = (0..6000, 0.0, Vec::new());
    let data = draw("c,x,number,binary,class,level", 6000, 1, |d| {
        let row = rows.next().unwrap();
        if row % 20 == 0 {
            effect = d.normal();
        }
        let x = d.normal();
        let class = if d.happens(2.0 * effect) { 2.0 } else { d.binary(0.0) };
        let values = [x + effect + d.normal(), d.binary(1.5 * effect), class, effect];
        whole.push(values);
        let seen = values.map(|value| kept(value, d.happens(0.5 * x)));
        [[f64::from(row / 20), x].as_slice(), &seen].concat()
    });
    let mut text = Vec::new();
    let mut csv = data::CsvWriter::for_data(&mut text);
    csv.table(data.table(), true).and_then(|()| csv.finish()).unwrap();
    for (place, name) in ["number", "binary", "class", "level"].into_iter().enumerate() {
        let settings = format!("columns=x,{name} categorical=class m=2");
        let kept_share = |design: &str| {
            let copy = completed(&open(&text, &format!("{settings} {design}")));
            let clusters = numbers(&copy, "c");
            let truth = Vec::from_iter(whole.iter().map(|values| values[place]));
            between(&clusters, &numbers(&copy, name)) / between(&clusters, &truth)
        };
        let [ignored, honoured] = ["independent", "cluster=c"].map(kept_share);
        assert!(ignored < 0.5 && (0.9..1.1).contains(&honoured), "{name}: {ignored}, {honoured}");
    }
}

#[test]
fn the_imputation_models_say_that_they_know_the_design() {
    let study =
        on(super::coverage::schools(20, true, true, 1), "columns=x,z,y cluster=school weights=pw");
    let imputed = study::impute(&study.unwrap(), &Job::default()).unwrap().unwrap();
    insta::assert_snapshot!(String::from_iter(
        imputed.model.iter().map(|line| format!("{line}\n"))
    ));
}

#[test]
fn a_computed_column_equals_its_parts_in_every_copy() {
    let file = include_str!("../../fixtures/misread/derived.csv");
    for question in ["", "mean=bmi", "regress=age~bmi", "regress=bmi~age*wgt"] {
        let settings = format!("derive=bmi=wgt/hgt^2 derive=heavy=abs(bmi-25) {question}");
        let copy = completed(&open(file, &settings));
        let [bmi, heavy, wgt, hgt] =
            ["bmi", "heavy", "wgt", "hgt"].map(|name| numbers(&copy, name));
        for row in 0..copy.rows() {
            assert!((bmi[row] - wgt[row] / hgt[row].powi(2)).abs() < 1e-9, "{question}: row {row}");
            assert!((heavy[row] - (bmi[row] - 25.0).abs()).abs() < 1e-9);
        }
    }
}

#[test]
fn a_column_is_not_computed_again_from_a_part_that_was_replaced() {
    let file = include_str!("../../fixtures/misread/derived.csv");
    // The old formula on centimetres would give about 0.003.
    let copy = completed(&open(file, "derive=bmi=wgt/hgt^2 derive=hgt=hgt*100"));
    assert!(numbers(&copy, "bmi").iter().all(|bmi| (5.0..70.0).contains(bmi)));

    let copy = completed(&open(file, "derive=grams=wgt*1000 derive=wgt=grams/500"));
    let [grams, wgt] = ["grams", "wgt"].map(|name| numbers(&copy, name));
    assert!(grams.iter().zip(wgt).all(|(grams, wgt)| (grams / 500.0 - wgt).abs() < 1e-9));
}

#[test]
fn a_column_that_cannot_be_computed_says_where_and_why() {
    let file = "a,b,g\n1,2,x\n3,0,y\nNA,0,x\n";
    let definitions =
        ["c=a/b", "c=log(1-a)", "c=a+g", "c=a+bb", "c=(a+b", "c=sin(a)", "c=a*", "a+b", "c=2"];
    let fault = |definition| {
        format!("{:#}\n", try_open(file, &format!("derive={definition}")).unwrap_err())
    };
    insta::assert_snapshot!(String::from_iter(definitions.map(fault)));
}
