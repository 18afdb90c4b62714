//! The real program on a real terminal.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use lacuna::tui::{self, Environment, Lane, Launch, State};
use rustix::process::{Pid, Signal, WaitOptions, waitpid};

use super::bench::{AIRQUALITY, FULL, Folder};
use super::pty::{LACUNA, Session, command};

const HEADLINE: &str = "Doubly robust";
const PICKER: &str = "What do you want to know?";

fn folder() -> Folder {
    Folder::with(&[
        ("air.csv", AIRQUALITY),
        ("air.dag", include_str!("../../../sample-data/airquality.dag")),
    ])
}

fn open(folder: &Folder) -> Session {
    let mut session = Session::start(command(folder, &[LACUNA, "air.csv", "air.dag"]));
    session.sees(HEADLINE).at_rest();
    session
}

fn estimate(session: &Session, method: &str) -> Option<f64> {
    session.text().split(method).nth(1)?.split_whitespace().next()?.parse().ok()
}

fn headline(session: &Session) -> Option<f64> {
    estimate(session, HEADLINE)
}

fn shell(folder: &Folder, script: &str) -> Session {
    Session::start(command(folder, &["sh", "-c", script, LACUNA]))
}

#[test]
fn a_toggle_moves_the_estimate_self_censoring_removes_it_and_undo_brings_it_back() {
    let folder = folder();
    let mut session = open(&folder);
    assert_eq!(headline(&session), Some(41.88));

    // With no arrow into R_Ozone every weight is equal, and IPW is the mean of the recorded values.
    session.send(" ej ").sees("Removed Temp -> R_Ozone").at_rest();
    let moved = headline(&session).unwrap();
    assert_ne!(moved, 41.88);
    assert_eq!(estimate(&session, "IPW"), Some(42.13));

    // With their arrows back, neither Wind nor Temp is a shadow.
    session.send(":Wind -> R_Ozone\r:Temp -> R_Ozone\r").sees("Added Temp -> R_Ozone").at_rest();
    session.send(":Ozone -> R_Ozone\r").sees("NOT IDENTIFIED").at_rest();
    assert!(
        !session.text().contains(HEADLINE) && !session.text().contains("IPW"),
        "{}",
        session.text()
    );

    session.send("u").sees(HEADLINE).at_rest();
    assert_eq!(headline(&session), Some(41.88));
    session.send("uu").sees("Assumes MCAR").at_rest();
    assert_eq!(headline(&session), Some(moved));

    assert_eq!(session.send("q").sees("unsaved edits").send("y").exit_code(), 0);
    assert!(session.is_restored());
    assert!(folder.recovery_files().is_empty());
}

#[test]
fn one_toggle_writes_under_eight_kilobytes_and_rest_writes_nothing() {
    let folder = folder();
    let mut session = Session::start(command(&folder, &[LACUNA, "air.csv"]));
    session.sees(PICKER).send("\x1b").until("the panes", |it| !it.text().contains(PICKER));
    session.sees(HEADLINE).at_rest().written.clear();
    session.send(" ").sees("Removed").at_rest();
    assert!((200..8_000).contains(&session.written.len()), "{} bytes", session.written.len());

    // Linux counts the times that each thread has been switched in.
    let switches = |session: &Session| {
        let threads =
            fs::read_dir(format!("/proc/{}/task", session.process_id())).into_iter().flatten();
        let reports = threads
            .map(|thread| fs::read_to_string(thread.unwrap().path().join("status")).unwrap());
        reports
            .flat_map(|report| {
                report
                    .lines()
                    .filter(|line| line.contains("ctxt"))
                    .map(str::to_owned)
                    .collect::<Vec<_>>()
            })
            .collect::<Vec<_>>()
    };
    session.until("a whole second without waking", |session| {
        let before = switches(session);
        assert!(!session.listen(Duration::from_secs(1)), "it wrote while idle");
        switches(session) == before
    });
}

#[test]
fn edits_come_back_after_a_hang_up_and_after_a_kill() {
    let folder = folder();
    let mut session = open(&folder);
    session.send(":Temp -> R_Ozone\r").sees("Removed Temp -> R_Ozone");
    assert_eq!(session.hang_up().exit_code(), 129);

    let [file] = &folder.recovery_files()[..] else { panic!("{:?}", folder.recovery_files()) };
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!fs::read_to_string(file).unwrap().contains("7.4"), "it holds a cell of the data");

    let mut session = Session::start(command(&folder, &[LACUNA, "air.csv", "air.dag"]));
    session
        .sees("Recover unsaved edits?")
        .send("y")
        .sees("Recovered")
        .send(":Wind -> R_Ozone\r")
        .sees("Removed Wind");
    session.until("the second edit on disk", |_| match &folder.recovery_files()[..] {
        [file] => fs::read_to_string(file).is_ok_and(|text| !text.contains("-> R_Ozone")),
        _ => false,
    });
    session.signal(Signal::KILL).exit_code();

    let mut session = Session::start(command(&folder, &[LACUNA]));
    session
        .sees("Recover unsaved edits?")
        .send("y")
        .sees("Assumes MCAR")
        .send("s")
        .sees("Saved the graph");
    assert_eq!(session.send("q").exit_code(), 0);
    assert!(!folder.read("air.dag").contains("-> R_Ozone"));
    assert!(folder.recovery_files().is_empty());
}

#[test]
fn it_exits_when_the_terminal_goes_though_no_signal_says_so() {
    let folder = folder();
    // The shell leads the session, so it alone is sent SIGHUP, and it ignores that.
    let mut session = shell(&folder, r#"trap '' HUP; "$0" air.csv; echo $? > status"#);
    session.sees(PICKER).hang_up().exit_code();
    assert_eq!(folder.read("status").trim(), "129");
}

#[test]
fn a_signal_and_bad_input_both_restore_the_terminal() {
    let folder = folder();
    let mut session = open(&folder);
    assert!(!session.is_restored());
    assert_eq!(session.signal(Signal::TERM).exit_code(), 143);
    assert!(session.is_restored());

    let mut session = Session::start(command(&folder, &[LACUNA, "absent.csv"]));
    assert_eq!(session.exit_code(), 2);
    assert!(session.is_restored() && session.text().contains("absent.csv"), "{}", session.text());
}

#[test]
fn it_suspends_to_the_shell_and_comes_back() {
    let folder = folder();
    let mut session =
        shell(&folder, r#"set -m; "$0" air.csv air.dag; echo "in the shell"; read line; fg"#);
    session.sees(HEADLINE).send("\x1a").sees("in the shell");
    assert!(session.is_restored());
    session.send("\n").sees(HEADLINE).send("?").sees("In the graph pane");
    assert_eq!(session.send("qq").exit_code(), 0);
    assert!(session.is_restored());
}

#[test]
fn keys_come_from_the_terminal_when_data_come_from_a_pipe() {
    let folder = folder();
    let mut session = shell(&folder, r#"cat air.csv | "$0" -"#);
    session.sees(PICKER).send("Ozone\r\r").sees("standard input").sees(HEADLINE);
    session.send(":categorical Month\r").sees("Month=6");
    assert_eq!(session.send(":q!\r").exit_code(), 0);
}

#[test]
fn it_follows_an_editor_and_a_resize_and_copies_over_osc_52() {
    let folder = folder();
    let mut session = open(&folder);
    folder.write("air.dag.new", "Wind -> Ozone -> R_Ozone");
    fs::rename(folder.path("air.dag.new"), folder.path("air.dag")).unwrap();
    session.sees("Reloaded air.dag").sees("NOT IDENTIFIED");

    session.send("y").sees("clipboard");
    // "dag" in base 64.
    assert!(String::from_utf8_lossy(&session.written).contains("\x1b]52;c;ZGFn"));
    session.send(":mouse off\r").sees("The mouse is off");
    assert_eq!(session.screen().mouse_protocol_mode(), vt100::MouseProtocolMode::None);

    session.resize(60, 20);
    session.until("one pane", |session| {
        session.text().contains("1 Graph") && !session.text().contains("3 Results")
    });
}

#[test]
fn without_colour_or_unicode_the_cursor_still_shows() {
    let folder = folder();
    let mut plain = command(&folder, &[LACUNA]);
    plain.env("NO_COLOR", "1");
    plain.env("LANG", "C");
    let mut session = Session::start(plain);
    session.sees(HEADLINE).at_rest();
    assert!(session.written.is_ascii());
    let cells = (0..36).flat_map(|row| (0..120).map(move |column| (row, column)));
    let cells: Vec<_> =
        cells.filter_map(|(row, column)| session.screen().cell(row, column)).collect();
    assert!(cells.iter().all(|cell| cell.fgcolor() == vt100::Color::Default));
    assert_eq!(
        cells.iter().filter(|cell| cell.inverse()).map(|cell| cell.contents()).collect::<String>(),
        "(R_Ozone)"
    );
}

/// The program has no way to ask for a panic, so this test runs itself on the terminal.
#[test]
fn a_panic_in_a_worker_is_reported_and_the_workbench_goes_on() {
    const ROLE: &str = "LACUNA_TEST_PANICS";
    if std::env::var_os(ROLE).is_some() {
        let mut state =
            State::new(Launch::default(), Environment { theme: FULL, recovery_folder: None });
        let opened = |_: &_| Ok(std::fs::read("go")?);
        state.spawn(Lane::Request, "", opened, |state, _| {
            state.spawn(
                Lane::Request,
                "",
                |_| -> anyhow::Result<()> { panic!("on purpose") },
                |_, ()| Ok(()),
            );
            Ok(())
        });
        tui::show(state).unwrap();
        return;
    }
    let folder = folder();
    assert!(
        std::process::Command::new("mkfifo").arg(folder.path("go")).status().unwrap().success()
    );
    let (program, test) =
        (std::env::current_exe().unwrap(), std::thread::current().name().unwrap().to_owned());
    let mut itself =
        command(&folder, &[program.to_str().unwrap(), "--exact", &test, "--nocapture"]);
    itself.env(ROLE, "1");
    let mut session = Session::start(itself);
    session.sees(HEADLINE);
    folder.write("go", "");
    session.sees("your work is safe: on purpose");
    assert!(session.screen().alternate_screen() && !session.text().contains("panicked"));
    session.send(" ").sees("Removed").at_rest().sees(HEADLINE);
    assert_eq!(session.send(":q!\r").exit_code(), 0);
    assert!(session.is_restored());
}

#[test]
fn a_stop_from_outside_gives_the_terminal_back_until_it_is_continued() {
    let folder = folder();
    let mut session = open(&folder);
    for _ in 0..2 {
        let has_stopped = |id: u32| {
            let change =
                waitpid(Pid::from_raw(id as i32), WaitOptions::UNTRACED | WaitOptions::NOHANG);
            change.unwrap().is_some_and(|(_, status)| status.stopped())
        };
        session
            .signal(Signal::TSTP)
            .until("the stop", |it| it.is_restored() && has_stopped(it.process_id()));
        session.signal(Signal::CONT).sees(HEADLINE).at_rest();
        assert!(!session.is_restored());
    }
    // No shell could resume it, so Ctrl-Z must not stop it.
    assert_eq!(session.send("\x1a").at_rest().send("q").exit_code(), 0);
}

#[test]
fn it_follows_a_folder_that_is_made_again_even_if_it_runs_there() {
    let folder = folder();
    let make = |graph: &str| {
        fs::create_dir_all(folder.path("a/b")).unwrap();
        folder.write("a/b/g.dag", graph);
    };
    for script in [r#"exec "$0" a/b/g.dag"#, r#"cd a/b; exec "$0" g.dag"#] {
        make("first -> R_y");
        let mut session = shell(&folder, script);
        session.sees("first").at_rest();
        for name in ["second", "third"] {
            fs::remove_dir_all(folder.path("a")).unwrap();
            session.at_rest();
            make(&format!("{name} -> R_y"));
            session.sees(name).at_rest();
        }
    }
}

#[test]
fn it_follows_links_that_come_to_lead_elsewhere() {
    let folder = folder();
    let link = |name: &str, target: &str| {
        std::os::unix::fs::symlink(target, folder.path("new")).unwrap();
        fs::rename(folder.path("new"), folder.path(name)).unwrap();
    };
    for name in ["first", "second", "third"] {
        fs::create_dir(folder.path(name)).unwrap();
        folder.write(&format!("{name}/g.dag"), &format!("{name} -> R_y"));
    }
    link("latest", "second");
    link("g.dag", "first/g.dag");
    let mut session = Session::start(command(&folder, &[LACUNA, "g.dag"]));
    session.sees("first").at_rest();
    link("g.dag", "latest/g.dag");
    session.sees("second").at_rest();
    link("latest", "third");
    session.sees("third").at_rest();
    folder.write("third/g.dag", "fourth -> R_y");
    session.sees("fourth");
}

#[test]
fn recovery_resumes_with_no_key_pressed() {
    let folder = folder();
    folder.write("state", "");
    let mut session = open(&folder);
    session.send(" ").sees("not protected");
    fs::remove_file(folder.path("state")).unwrap();
    session.until("the warning to go", |it| !it.text().contains("not protected"));
    assert_eq!(folder.recovery_files().len(), 1);
}

#[test]
fn a_signal_during_an_export_leaves_no_temporary_file() {
    let folder = folder();
    let is_writing = || {
        let mut names = fs::read_dir(folder.root()).unwrap().map(|it| it.unwrap().file_name());
        names.any(|name| name.to_string_lossy().starts_with(".out"))
    };
    let mut session = open(&folder);
    session.send(":imputations 500\r").at_rest().send(":impute out.csv\r");
    session.until("the writing", |_| is_writing() || folder.path("out.csv").exists());
    assert_eq!(session.signal(Signal::TERM).exit_code(), 143);
    assert!(!is_writing());
}

#[test]
fn a_terminal_gets_control_characters_as_marks_and_a_file_gets_the_bytes() {
    let rows = String::from_iter((0..40).map(|n| {
        format!(
            "{},{}\n",
            ["a\x1b[2Jb", "c"][n % 2],
            if n % 5 == 0 { String::new() } else { (n * n % 17).to_string() }
        )
    }));
    let folder = Folder::with(&[("d.csv", &format!("g\x07,y\n{rows}"))]);
    for (arguments, bytes, marks) in [
        ("export graph d.csv", "g\x07", "g^G"),
        ("export graph d.csv -o /dev/stdout", "g\x07", "g^G"),
        ("export graph d.csv -o /dev/tty", "", "g^G"),
        ("impute d.csv -m 1 -o -", "a\x1b[2Jb", "a^[[2Jb"),
    ] {
        let mut session = shell(&folder, &format!(r#""$0" {arguments}; "$0" {arguments} > out"#));
        assert_eq!(session.exit_code(), 0);
        let shown = String::from_utf8_lossy(&session.written);
        assert!(
            shown.contains(marks) && !shown.contains('\x07') && !shown.contains("\x1b[2J"),
            "{shown:?}"
        );
        assert!(folder.read("out").contains(bytes));
    }
}
