//! Sizes, themes, the command line, the help and the manual.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use lacuna::tui::{self, Theme};
use ratatui::style::Color;

use super::bench::{AIRQUALITY, Bench, FULL, Folder, assert_screen};

#[test]
fn everything_that_matters_shows_at_80_by_24() {
    let folder = Folder::with(&[("air.csv", AIRQUALITY)]);
    let mut bench = folder.open(&["air.csv"]).sized(80, 24);
    assert_screen!("80_by_24", bench);
}

#[test]
fn a_smaller_terminal_shows_one_pane_at_a_time() {
    let mut bench = Bench::sample(FULL).sized(50, 18);
    bench
        .shows("1 Graph")
        .lacks("Results")
        .press("Tab")
        .shows("2 Data")
        .press("Tab")
        .shows("Doubly robust")
        .shows("q quit");
}

#[test]
fn every_view_draws_at_every_size_in_ascii_and_without_colour() {
    let mut bench = Bench::sample(Theme { colour: false, ascii: true });
    bench.command("Ozone <-> R_Ozone").command("latent");
    for keys in ["1", "z", "2", "v", "v", "3 u u", "?", "Esc f", "Esc p", "Esc :"] {
        bench.size = (120, 36);
        let unknown = bench.press(keys).screen().matches("??").count();
        assert_eq!(unknown, 0, "{}", bench.screen());
        for size in (0..14)
            .chain([20, 40, 79, 80, 300])
            .flat_map(|width| (0..10).chain([23, 24, 90]).map(move |height| (width, height)))
        {
            bench.size = size;
            assert!(
                bench
                    .frame()
                    .content
                    .iter()
                    .all(|cell| cell.symbol().is_ascii() && cell.fg == Color::Reset)
            );
        }
    }
}

#[test]
fn tab_completes_commands_names_and_paths() {
    let folder = Folder::with(&[("air quality.csv", AIRQUALITY)]);
    let mut bench = Bench::sample(FULL);
    bench
        .press(":")
        .write("regr")
        .press("Tab")
        .write("oz")
        .press("Tab")
        .write(" ~ W")
        .press("Tab")
        .shows(":regress Ozone ~ Wind");
    bench
        .press("Enter :")
        .write("Tem")
        .press("Tab")
        .write("R")
        .press("Tab Enter")
        .shows("Removed Temp -> R_Ozone");
    bench
        .press(":")
        .write("preset m")
        .press("Tab")
        .shows(":preset mcar")
        .press("Tab")
        .shows(":preset mar")
        .press("Esc");
    bench.press(": Up Up").shows(":regress Ozone ~ Wind").press("Esc");
    bench
        .press("o")
        .write(&folder.path("ai").display().to_string())
        .press("Tab Enter Esc")
        .shows("Data: air quality.csv");
}

#[test]
fn the_help_lists_keys_and_commands_and_the_footer_can_be_clicked() {
    let mut bench = Bench::sample(FULL).sized(120, 200);
    let help = bench.place_of("? help  q");
    bench
        .click(help)
        .shows("U Ctrl-R Redo")
        .shows("response-probability [COLUMN]")
        .press("q")
        .shows("1 Graph");
    assert!(!bench.has_quit);
}

#[test]
fn escape_and_a_key_that_arrive_together_are_both_obeyed() {
    let mut bench = Bench::sample(FULL);
    let together = KeyEvent::new(KeyCode::Char('2'), KeyModifiers::ALT);
    bench.press("?").send(tui::Event::Input(Event::Key(together))).lacks("Help").shows("t target");
}
