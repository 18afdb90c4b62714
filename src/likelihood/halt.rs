//! Withholding a result when a condition fails.

/// Withholds, with a formatted reason, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($reason:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::job::Halt::because(format!($($reason)+)));
        }
    };
}
pub(super) use require;
