//! An output replaces only earlier output.

use std::fs;

use super::Samples;

/// A command, a file that it writes, and what makes it write something else.
const WRITERS: [(&str, &str, &str); 9] = [
    ("simulate bronchitis-model.dag -o out.csv", "out.csv", "--seed 2"),
    ("simulate bronchitis-model.dag -o seen.csv --complete out.csv", "out.csv", "--seed 2"),
    ("impute airquality.csv airquality.dag -m 2 -o out.csv", "out.csv", "--seed 2"),
    ("impute airquality.csv airquality.dag -m 2 -o out.csv", "out.csv.R", "--categorical Month"),
    ("report airquality.csv airquality.dag -o out.md", "out.md", "--mean Wind"),
    ("export graph airquality.csv -o out.dag", "out.dag", "--preset mcar"),
    ("export weights airquality.csv airquality.dag -o out.csv", "out.csv", "--id Day"),
    ("export estimates airquality.csv airquality.dag -o out.csv", "out.csv", "--mean Wind"),
    ("export tables airquality.csv airquality.dag -o .", "estimates.csv", "--mean Wind"),
];

#[test]
fn every_command_replaces_its_own_output_and_a_users_file_only_by_force() {
    for (command, file, change) in WRITERS {
        let folder = Samples::new();
        let count = || fs::read_dir(folder.path("")).unwrap().count();
        folder.write(file, "mine\n");
        let (before, refused) = (count(), folder.run(command));
        assert!(
            refused.refusal().contains(file) && refused.err.contains("--force"),
            "{}",
            refused.err
        );
        assert_eq!((folder.read(file).as_str(), count()), ("mine\n", before), "{command}");

        folder.succeeds(&format!("{command} --force"));
        let first = folder.read(file);
        folder.succeeds(&format!("{command} {change}"));
        assert_ne!(folder.read(file), first, "{command}");

        let edited = folder.read(file) + "my note\n";
        folder.write(file, &edited);
        folder.run(command).refusal();
        assert_eq!(folder.read(file), edited);
    }
}

#[test]
fn an_empty_file_and_one_with_the_same_contents_lose_nothing() {
    let (folder, command) = (Samples::new(), "simulate bronchitis-model.dag");
    folder.write("empty.csv", "");
    folder.write("copy.csv", &folder.succeeds(command).out);
    for name in ["empty.csv", "copy.csv"] {
        folder.succeeds(&format!("{command} -o {name}"));
        folder.succeeds(&format!("{command} -o {name} -n 5"));
        assert_eq!(folder.read(name).lines().count(), 6);
    }
}

#[test]
fn force_never_replaces_an_input_and_two_outputs_never_share_a_file() {
    let folder = Samples::new();
    for (command, cause) in [
        ("impute airquality.csv -o airquality.csv --force", "the input"),
        ("impute airquality.csv -o a.csv --r-script airquality.csv --force", "the input"),
        ("impute airquality.csv -o a.csv --r-script ./a.csv", "own, not"),
        ("simulate bronchitis-model.dag -o a.csv --complete ./a.csv", "own, not"),
        ("simulate bronchitis-model.dag --complete -", "own, not"),
    ] {
        assert!(folder.run(command).refusal().contains(cause), "{command}");
    }
}

#[cfg(unix)]
#[test]
fn standard_output_by_any_name_goes_on_from_where_the_shell_left_it() {
    let folder = Samples::new();
    for command in [
        "simulate bronchitis-model.dag -n 3",
        "impute airquality.csv airquality.dag -m 1",
        "export graph airquality.dag",
        "report airquality.csv airquality.dag",
    ] {
        let expected = folder.succeeds(&format!("{command} -o -")).out;
        assert!(expected.lines().count() > 3);
        for script in [
            r#"{ echo before; "$0" COMMAND -o /dev/stdout; echo after; } > log"#,
            r#"echo before > log; "$0" COMMAND -o /dev/fd/1 >> log; echo after >> log"#,
            r#"echo before > log; "$0" COMMAND -o /dev/fd/3 3>> log; echo after >> log"#,
            r#"{ echo before; "$0" COMMAND -o /dev/stdout; echo after; } | cat > log"#,
        ] {
            let script = script.replace("COMMAND", command);
            folder.shell(&script).output().unwrap();
            assert!(folder.read("log") == format!("before\n{expected}after\n"), "{script}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_reader_that_stops_early_is_no_fault_unless_a_file_goes_unwritten() {
    let folder = Samples::new();
    for (flags, status) in [("-o /dev/stdout", "0"), ("--complete all.csv", "2")] {
        let script = format!(
            r#"{{ "$0" simulate bronchitis-model.dag -n 100000 {flags}; echo $? > status; }} | head -1"#
        );
        folder.shell(&script).output().unwrap();
        assert_eq!((folder.read("status").trim(), folder.hidden_files()), (status, 0));
    }
}
