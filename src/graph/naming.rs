//! The convention by which a name marks an indicator: `R_x` and `r_x` for x, and `R1` for `X1`.

/// The variable whose indicator this name would be.
pub(crate) fn variable_named_by(name: &str) -> Option<String> {
    if let Some(variable) = name.strip_prefix("R_").or_else(|| name.strip_prefix("r_")) {
        return (!variable.is_empty()).then(|| variable.to_owned());
    }
    let number = name.strip_prefix('R')?;
    (!number.is_empty() && number.bytes().all(|b| b.is_ascii_digit())).then(|| format!("X{number}"))
}

/// Whether two different names are probably one name and a slip. Numbered variables such as
/// `visit1` and `visit2` are not.
pub(crate) fn is_slip(a: &str, b: &str) -> bool {
    let (a, b) = (a.to_lowercase(), b.to_lowercase());
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    a == b
        || (a.len().min(b.len()) >= 3
            && a.len().abs_diff(b.len()) <= 4
            && letters(&a) != letters(&b)
            && strsim::osa_distance(&a, &b) == 1)
}
