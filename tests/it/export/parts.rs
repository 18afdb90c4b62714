use std::fs;

use lacuna::graph::Graph;
use lacuna::report::export::TABLE_NAMES;
use serde_json::Value;

use super::{printed, read, records, run, samples};

#[test]
fn a_weighted_mean_gives_back_each_estimate() {
    let folder = samples();
    let rows = read(&folder, "airquality.csv");
    let design = |(n, line): (usize, &str)| match n {
        0 => format!("{line},w,times,who\n"),
        _ => format!("{line},{},{},p{n}\n", 10 + n % 7, n % 3),
    };
    fs::write(
        folder.path().join("d.csv"),
        rows.lines().enumerate().map(design).collect::<String>(),
    )
    .unwrap();
    let data = records(&read(&folder, "d.csv"));
    let ozone = data[0].iter().position(|name| name == "Ozone").unwrap();
    for options in ["", " --weights w --counts times", " --where Ozone>20", " --where Temp>70"] {
        let study = format!("d.csv airquality.dag --methods ipw,dr,aipw,regression{options}");
        let json: Value =
            serde_json::from_str(&printed(&folder, &format!("estimate {study} --json"))).unwrap();
        let weights = records(&printed(&folder, &format!("export weights {study} --id who")));
        assert_eq!((weights.len(), &weights[5][..3].join(" ")[..]), (data.len(), "p5 5 6"));
        assert_eq!(json["estimates"].as_array().unwrap().len(), 4);
        for estimate in json["estimates"].as_array().unwrap() {
            let name = format!("weight_{}", estimate["method"].as_str().unwrap());
            let column = weights[0].iter().position(|found| *found == name).unwrap();
            let (mut sum, mut total) = (0.0, 0.0);
            for (row, weights) in
                data.iter().zip(&weights).skip(1).filter(|(_, w)| w[column] != "0")
            {
                let weight: f64 = weights[column].parse().unwrap();
                sum += weight * row[ozone].parse::<f64>().unwrap();
                total += weight;
            }
            assert!(
                (sum / total - estimate["estimate"].as_f64().unwrap()).abs() < 1e-9,
                "{name}{options}"
            );
        }
    }
}

#[test]
fn tables_hold_the_numbers_in_full() {
    let folder = samples();
    let study = "airquality.csv airquality.dag --methods dr,em,bayes,mi --bootstrap 20";
    fs::write(folder.path().join("mcar.dag"), "Wind -> Temp -> Ozone  Wind -> Ozone  R_Ozone")
        .unwrap();
    printed(&folder, &format!("export tables {study} --compare mcar.dag -o out"));
    let json: Value =
        serde_json::from_str(&printed(&folder, &format!("estimate {study} --json"))).unwrap();
    let estimates = records(&read(&folder, "out/estimates.csv"));
    assert_eq!(estimates[0][..6], ["term", "method", "estimate", "se", "low", "high"]);
    assert_eq!(estimates[1][2].parse::<f64>().ok(), json["estimates"][0]["estimate"].as_f64());
    let header = |name: &str| {
        let csv = fs::read_to_string(folder.path().join(format!("out/{name}.csv"))).ok()?;
        Some(format!("{name}: {}\n", csv.lines().next()?))
    };
    insta::assert_snapshot!(
        "columns",
        TABLE_NAMES.into_iter().filter_map(header).collect::<String>()
    );
    let absent: Vec<&str> = TABLE_NAMES
        .into_iter()
        .filter(|name| !folder.path().join(format!("out/{name}.csv")).exists())
        .collect();
    assert_eq!(
        absent.join(" "),
        "hazards curves at-risk mmrm arms confounders edge-tests after-dropout two-arms"
    );
    assert_eq!(
        fs::read_dir(folder.path().join("out")).unwrap().count(),
        TABLE_NAMES.len() - absent.len()
    );
}

#[test]
fn tables_replace_only_tables() {
    let folder = samples();
    let export = "export tables airquality.csv airquality.dag -o .";
    fs::write(folder.path().join("models.csv"), "my own\n").unwrap();
    assert_eq!(run(&folder, export).status.code(), Some(2));
    assert!(
        read(&folder, "models.csv") == "my own\n" && !folder.path().join("variables.csv").exists()
    );
    fs::remove_file(folder.path().join("models.csv")).unwrap();
    printed(&folder, export);
    printed(&folder, export);
}

#[test]
fn every_format_has_the_whole_graph() {
    let folder = samples();
    let graph: Graph =
        (read(&folder, "bronchitis-4.dag").replace("\n}", "\ntar <-> smoking }")).parse().unwrap();
    fs::write(folder.path().join("g.dag"), graph.to_text()).unwrap();
    assert_eq!(printed(&folder, "export graph g.dag").parse::<Graph>().unwrap(), graph);
    for (file, node, edge) in
        [("g.dot", "label=", " -> "), ("g.svg", "<text", " C "), ("g.tex", "\\node", "controls")]
    {
        printed(&folder, &format!("export graph g.dag -o {file}"));
        let text = read(&folder, file);
        assert_eq!(
            [node, edge].map(|mark| text.matches(mark).count()),
            [graph.node_count(), graph.edges().count()]
        );
    }
}
