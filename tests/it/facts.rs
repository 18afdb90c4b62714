//! Asserting on what the core says, by type. The words are held by snapshots.

use lacuna::notice::Reason;
use lacuna::question::Method;
use lacuna::study::Analysis;

/// The value fits the pattern.
macro_rules! assert_is {
    ($value:expr, $pattern:pat $(if $guard:expr)? $(,)?) => {
        match &$value {
            $pattern $(if $guard)? => {}
            other => panic!("expected {}, found {other:?}", stringify!($pattern $(if $guard)?)),
        }
    };
}

/// One of the notices fits the pattern.
macro_rules! assert_noticed {
    ($notices:expr, $pattern:pat $(if $guard:expr)? $(,)?) => {{
        let notices = &$notices;
        let is_there = notices.iter().any(|notice| matches!(notice, $pattern $(if $guard)?));
        assert!(is_there, "no {} in {notices:?}", stringify!($pattern $(if $guard)?));
    }};
}

/// None of the notices fits the pattern.
macro_rules! assert_unnoticed {
    ($notices:expr, $pattern:pat $(,)?) => {
        let notices = &$notices;
        assert!(!notices.iter().any(|notice| matches!(notice, $pattern)), "{notices:?}");
    };
}

/// Why a method gave no number.
pub fn why_withheld(analysis: &Analysis, method: Method) -> &Reason {
    let withheld = analysis.withheld.iter().find(|withheld| withheld.method == method);
    &withheld.unwrap_or_else(|| panic!("{method} was not withheld")).reason
}

/// The typed cause of an error.
pub fn cause(error: &anyhow::Error) -> &Reason {
    error.downcast_ref().unwrap_or_else(|| panic!("an untyped error: {error:#}"))
}
