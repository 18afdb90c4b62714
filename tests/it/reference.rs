//! docs/reference.md is made from the tables that the program itself runs on.

use std::fmt::Write;

use clap::CommandFactory;
use itertools::Itertools;
use lacuna::cli::Arguments;
use lacuna::study::settings::{SETTINGS, Setting};
use lacuna::tui::overlay::help;

const OPENING: &str = "# Reference

`lacuna COMMAND --help` explains a command's flags, and lists the settings that it takes.
";

const SETTINGS_OPENING: &str = "
## Settings

Each is a flag (`--where`), a workbench command (`:where`) and a key of a [study file](study-files.md).
`--no-NAME`, or the command alone, restores its default.
";

/// `UPDATE_DOCS=1 cargo test the_reference` rewrites it.
#[test]
fn the_reference_lists_exactly_the_commands_settings_and_keys() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, reference()).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"), reference());
}

fn reference() -> String {
    let mut text = OPENING.to_owned();
    commands(&mut text);
    text += SETTINGS_OPENING;
    for heading in SETTINGS.iter().map(|it| it.group.heading()).unique() {
        let settings = SETTINGS.iter().filter(|it| it.group.heading() == heading);
        let row =
            |it: &Setting| (code(&format!("{} {}", it.name(), it.argument)), it.help.to_owned());
        table(&mut text, &format!("### {heading}"), "setting", settings.map(row));
    }
    let is_action = |usage: &String| Setting::find(usage.split(' ').next().unwrap()).is_err();
    let actions = help::commands().into_iter().filter(|(usage, _)| is_action(usage));
    let rows = actions.map(|(usage, help)| (code(&usage), help.to_owned()));
    table(&mut text, "## Workbench commands", "after `:`", rows);
    text += "\n## Keys\n";
    for (title, rows) in help::key_sections() {
        let rows = rows
            .into_iter()
            .map(|(keys, help)| (keys.split(' ').map(code).join(" "), help.to_owned()));
        table(&mut text, &format!("### {title}"), "key", rows);
    }
    text
}

/// Each with the flags that are its own and no setting.
fn commands(text: &mut String) {
    let program = Arguments::command();
    let flags = |command: &clap::Command| {
        let shown = command.get_arguments().filter(|it| !it.is_hide_set());
        let names = shown.filter_map(|it| Some((it.get_long()?, it.get_short())));
        let written = |(name, short)| match short {
            Some(short) => format!(" `-{short}`/`--{name}`"),
            None => format!(" `--{name}`"),
        };
        names.filter(|(name, _)| Setting::find(name).is_err()).map(written).join("")
    };
    let row = |it: &clap::Command| {
        let values = it.get_positionals().map(|it| it.get_value_names().unwrap()[0].as_str());
        let usage = [it.get_name()].into_iter().chain(values).join(" ");
        (code(&usage), format!("{}.{}", it.get_about().unwrap(), flags(it)))
    };
    let bare = ("none".to_owned(), format!("Open the workbench.{}", flags(&program)));
    table(
        text,
        "## Commands",
        "command",
        [bare].into_iter().chain(program.get_subcommands().map(row)),
    );
}

fn code(text: &str) -> String {
    format!("`{}`", text.trim_end())
}

fn table(
    text: &mut String,
    heading: &str,
    first: &str,
    rows: impl Iterator<Item = (String, String)>,
) {
    writeln!(text, "\n{heading}\n\n{first} | meaning\n---|---").unwrap();
    for (name, help) in rows {
        writeln!(text, "{} | {}", name.replace('|', "\\|"), help.replace('|', "\\|")).unwrap();
    }
}
