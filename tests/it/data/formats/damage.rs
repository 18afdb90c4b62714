//! Damaged files, through the real binary with little memory, since an abort cannot be caught.

use std::time::Duration;

use assert_cmd::Command;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

/// The message, if the file is refused. Any end but a table or a clear refusal fails the test.
#[track_caller]
fn capped_refusal(file: &[u8], case: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("damaged"), file).unwrap();
    let output = Command::new("sh")
        .args(["-c", "ulimit -v 1000000 && exec \"$0\" describe damaged --threads 2"])
        .arg(env!("CARGO_BIN_EXE_lacuna"))
        .current_dir(&folder)
        .timeout(Duration::from_secs(20))
        .output()
        .unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    if output.status.success() && message.is_empty() {
        return None;
    }
    let is_clear = message.starts_with("lacuna: damaged: ") && !message.contains("panicked");
    assert!(output.status.code() == Some(2) && is_clear, "{case}: {}: {message}", output.status);
    Some(message)
}

#[test]
fn a_file_cut_short_is_refused() {
    for name in SURVEY {
        let file = sample_bytes(name);
        // Whole cards keep a transport file's length plausible.
        for length in
            [file.len() / 4, file.len() / 2, file.len() - 20, (file.len() - 160) / 80 * 80]
        {
            let case = format!("{name} cut to {length}");
            assert!(capped_refusal(&file[..length], &case).is_some(), "{case}");
        }
    }
}

#[test]
fn a_false_length_is_refused() {
    let refused = |name: &str, place: &dyn Fn(&[u8]) -> usize, value: [u8; 4]| {
        let mut file = sample_bytes(name);
        let at = place(&file);
        file[at..at + 4].copy_from_slice(&value);
        capped_refusal(&file, name).unwrap_or_else(|| panic!("{name} was read")).trim().to_owned()
    };
    let (vast, sequence) = (2_000_000_000_u32, [0, 0, 0, 14, 0, 0, 0, 3, 0x40, 8]);
    let sequence_length = |file: &[u8]| memchr::memmem::find(file, &sequence).unwrap() + 8;
    assert_snapshot!(lines([
        // Rows, the compression bias and the unpacked size of a block.
        refused("survey.sav", &|_| 80, vast.to_le_bytes()),
        refused("survey.sav", &|_| 88, [0, 0, 0x58, 0x40]),
        refused("survey.zsav", &|file| file.len() - 8, vast.to_le_bytes()),
        // Pages.
        refused("survey.sas7bdat", &|_| 204, 16_000_000_u32.to_le_bytes()),
        // The first column's length, rows, and the length of 1:3.
        refused("survey-plain.rds", &|_| 26, vast.to_be_bytes()),
        refused(
            "survey-plain.rds",
            &|file| after_last(file, [0x80, 0, 0, 0]),
            9_000_000_u32.to_be_bytes()
        ),
        refused("classes.rds", &sequence_length, [0x41, 0xE0, 0, 0]),
    ]));
}

#[test]
fn a_false_size_in_a_parquet_page_is_refused() {
    // The first page's unpacked size, in two bytes, and its number of values, in one.
    for field in [7..9, 13..14] {
        let mut file = sample_bytes("survey-brotli.parquet");
        file.drain(40..40 + 5 - field.len());
        file.splice(field, [0xFE, 0xFF, 0xFF, 0xFF, 0x0E]);
        let message = capped_refusal(&file, "a false size").unwrap();
        assert!(message.contains("the page at byte 4 has a false size"), "{message}");
    }
}

/// A changed value may leave a sound file, so not every one is refused.
#[test]
fn changed_bytes_give_a_table_or_a_clear_refusal() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for name in SURVEY.into_iter().chain(["classes.rds"]) {
        let sound = sample_bytes(name);
        // Most of a SAS page is empty.
        let places: Vec<usize> =
            (4..sound.len() - 4).filter(|&at| sound[at - 4..at + 4] != [0; 8]).collect();
        let refusals = (0..24).filter_map(|round| {
            let (mut file, at) = (sound.clone(), places[random.random_range(..places.len())]);
            match round % 3 {
                0 => file[at] ^= 1 << random.random_range(..8_u8),
                1 => file[at..at + 4].fill(0x7F),
                _ => file[at..at + 4].fill(0xFF),
            }
            capped_refusal(&file, &format!("{name}, round {round}, byte {at}"))
        });
        assert!(refusals.count() > 0, "{name}");
    }
}
