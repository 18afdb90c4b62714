//! A signal during a save leaves the old file and no other.

use std::io::Read;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};

use nix::sys::signal::{SIGHUP, SigHandler, signal};
use rustix::process::{Pid, Signal, kill_process};

use super::Samples;

/// Its rows fill a pipe that nobody reads, which holds it in the middle of saving `all.csv`.
fn stuck_in_a_save(folder: &Samples, preamble: &str) -> Child {
    let script = format!(
        r#"{preamble} exec "$0" simulate bronchitis-model.dag -n 100000 --complete all.csv --force"#
    );
    folder.write("all.csv", "old");
    let mut shell = folder.shell(&script);
    // The tests themselves may run under nohup.
    // SAFETY: restoring a default action is safe between fork and exec.
    unsafe { shell.pre_exec(|| Ok(signal(SIGHUP, SigHandler::SigDfl).map(drop)?)) };
    let mut child = shell.stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!(folder.hidden_files(), 1);
    child
}

#[test]
fn a_signal_ends_the_command_and_leaves_no_temporary_file() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let folder = Samples::new();
        let mut child = stuck_in_a_save(&folder, "");
        // The first Ctrl-C only asks the work to stop, and the next insists.
        let status = loop {
            kill_process(Pid::from_child(&child), signal).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(20));
            if let Some(status) = child.try_wait().unwrap() {
                break status;
            }
        };
        assert_eq!(status.signal().or(status.code().map(|code| code - 128)), Some(signal.as_raw()));
        assert_eq!((folder.read("all.csv").as_str(), folder.hidden_files()), ("old", 0));
    }
}

#[test]
fn a_hang_up_that_is_ignored_lets_the_save_finish() {
    let folder = Samples::new();
    let child = stuck_in_a_save(&folder, "trap '' HUP;");
    kill_process(Pid::from_child(&child), Signal::HUP).unwrap();
    assert!(child.wait_with_output().unwrap().status.success());
    assert_eq!(folder.read("all.csv").lines().count(), 100_001);
}
