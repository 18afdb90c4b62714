//! Names and levels that are markup somewhere stay text everywhere.

use std::fs;

use lacuna::data::{Column, CsvWriter, Table};
use lacuna::job::Job;
use lacuna::report::document::{Format, Report};
use lacuna::report::export::{self, GraphFormat};
use lacuna::study::{self, Overrides, Study};
use tempfile::TempDir;

use super::records;

const NAMES: [&str; 7] =
    ["<script>", "=1+1", r"a_b%$#&{}\~^", "x|y ```z```", "q\"\"\"'\u{202e}", "Größe", "体重"];
const LEVELS: [&str; 2] = ["</svg><b>", "@SUM(1)\nSTUDY\n\\end{document}\x1b[2J"];

fn study() -> (TempDir, Study) {
    let wobble = |row: usize, column: usize| ((row * row + 1) as f64 * (column + 2) as f64).sin();
    let column = |(place, name): (usize, &&str)| {
        let value =
            |row| if place == 0 && wobble(row, 9) > 0.6 { f64::NAN } else { wobble(row, place) };
        match place {
            1 => {
                let codes = (0..200).map(|row| u16::from(wobble(row, 1) > 0.0)).collect();
                Column::categorical(name, codes, LEVELS.map(str::to_owned).to_vec())
            }
            _ => Column::numeric(name, (0..200).map(value).collect()),
        }
    };
    let table = Table::new(NAMES.iter().enumerate().map(column).collect()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("names.csv");
    let mut csv = CsvWriter::for_data(fs::File::create(&path).unwrap());
    csv.table(&table, true).unwrap();
    csv.finish().unwrap();

    let mut overrides = Overrides { mean: Some(NAMES[0].to_owned()), ..Overrides::default() };
    overrides.set("by", NAMES[1]).unwrap();
    overrides.set("gamma", "0,1").unwrap();
    let study = study::open(&[path], &overrides, &Job::default()).unwrap().study;
    (folder, study)
}

fn rendered(study: &Study, format: Format) -> String {
    let text = Report::new(study, &Job::default()).unwrap().render(format).unwrap();
    assert!(!text.contains(['\x1b', '\u{202e}']));
    text
}

#[test]
fn html_and_svg_gain_no_element() {
    let (_folder, study) = study();
    let ours = "!DOCTYPE html head meta title style body header main nav a h1 h2 p b i span sub sup ul li div \
                table caption thead tbody tr th td figure figcaption pre wbr svg rect path circle text";
    for page in [rendered(&study, Format::Html), export::graph(&study, GraphFormat::Svg)] {
        for tag in page.split('<').skip(1) {
            let name = tag.trim_start_matches('/').split([' ', '>']).next().unwrap();
            assert!(ours.split(' ').any(|known| known == name), "{name}");
        }
        assert_eq!(page.matches("<svg ").count(), page.matches("</svg>").count());
        assert!(
            ["&lt;script&gt;", r"a_b%$#&amp;{}\~^", "体重"].iter().all(|name| page.contains(name))
        );
    }
}

#[test]
fn markdown_keeps_its_tables_and_fences() {
    let (folder, study) = study();
    let report = rendered(&study, Format::Markdown);
    let prose: String = report.split("\n````").step_by(2).collect();
    assert!(prose.contains("&lt;script&gt;") && !prose.contains('<') && !prose.contains("``"));
    for table in prose.split("\n\n").filter(|part| part.starts_with('|')) {
        let bars = |row: &str| row.replace("\\\\", "").replace("\\|", "").matches('|').count();
        assert!(
            table.lines().all(|row| bars(row) == bars(table.lines().next().unwrap())),
            "{table}"
        );
    }
    #[cfg(unix)]
    assert_eq!(super::reproduced(&folder, &report), report);
    drop(folder);
}

#[test]
fn latex_gains_no_command_and_meets_no_unknown_character() {
    let (_folder, study) = study();
    for tex in [rendered(&study, Format::Latex), export::graph(&study, GraphFormat::Tikz)] {
        let flat = tex.replace("\\allowbreak{}%\n", "");
        assert!(
            flat.contains(r"a\_b\%\$\#\&\{\}\textbackslash{}\textasciitilde{}\textasciicircum{}")
        );
        assert!(
            flat.contains(r"\lacunachar{4F53}{体}") && flat.matches("\\end{document}").count() <= 1
        );
        for (at, c) in tex.char_indices().filter(|(_, c)| !c.is_ascii()) {
            assert!(tex[..at].ends_with(&format!("\\lacunachar{{{:04X}}}{{", u32::from(c))), "{c}");
        }
        let bare = tex.replace("\\\\", "").replace("\\{", "").replace("\\}", "");
        assert_eq!(bare.matches('{').count(), bare.matches('}').count());
    }
}

#[test]
fn no_cell_is_a_formula_and_no_label_leaves_its_quotes() {
    let (_folder, study) = study();
    let job = Job::default();
    let mut weights = Vec::new();
    export::Weights::new(&study, Some(NAMES[1]), &job).unwrap().write(&mut weights).unwrap();
    let tables = export::tables::tables(&Report::new(&study, &job).unwrap()).unwrap();
    let files = tables.into_iter().map(|table| table.csv).chain(String::from_utf8(weights));
    let cells: Vec<String> = files.flat_map(|csv| records(&csv)).flatten().collect();
    assert!(
        cells.contains(&"'=1+1".to_owned()) && cells.iter().any(|cell| cell.starts_with("'@SUM"))
    );
    for cell in cells.iter().filter(|cell| cell.starts_with(['=', '+', '-', '@'])) {
        assert!(cell.parse::<f64>().is_ok(), "{cell}");
    }
    let dot = export::graph(&study, GraphFormat::Dot);
    assert!(dot.contains(r#"label="a_b%$#&amp;{}\\~^""#) && dot.contains(r#"label="q\"\"\"'"#));
}
