//! An equation broken into lines between its factors.

use unicode_width::UnicodeWidthStr;

use crate::text;

/// Cells that lead the later lines of an equation, and once more those of a broken factor.
const HANG: usize = 3;

/// Lines of at most `width` cells. Each after the first starts with its operator. Only a factor that
/// is wider than a line is broken: at its own operators, or else at its bar or its commas.
pub(crate) fn lines(equation: &str, width: usize) -> Vec<String> {
    broken(&text::visible(equation), width, 0)
}

/// The first line is `indent` cells in, and the others hang further.
fn broken(part: &str, width: usize, indent: usize) -> Vec<String> {
    let places = outermost_breaks(part);
    let lead = " ".repeat(indent);
    if indent + part.width() <= width || places.is_empty() {
        let lines = text::wrap(part, width.saturating_sub(indent).max(1));
        return lines.into_iter().map(|line| format!("{lead}{line}")).collect();
    }
    let starts = [0].into_iter().chain(places.iter().map(|space| space + 1));
    let ends = places.iter().copied().chain([part.len()]);
    let hanging = (indent + HANG).min(width / 3);
    let (mut lines, mut is_open) = (Vec::<String>::new(), false);
    for piece in starts.zip(ends).map(|(start, end)| &part[start..end]) {
        match lines.last_mut().filter(|_| is_open) {
            Some(line) if line.width() + 1 + piece.width() <= width => line.extend([" ", piece]),
            _ => {
                let own = broken(piece, width, if lines.is_empty() { indent } else { hanging });
                is_open = own.len() == 1;
                lines.extend(own);
            }
        }
    }
    lines
}

/// The spaces at which `part` holds together most loosely.
fn outermost_breaks(part: &str) -> Vec<usize> {
    let (mut depth, mut found) = (0, Vec::new());
    for (at, c) in part.char_indices() {
        depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
        let rest = &part[at..];
        let tightness = match c {
            ' ' if rest.starts_with(" | ") => 0,
            ' ' if [" = ", " * ", " / ", " + "].iter().any(|it| rest.starts_with(it)) => 1,
            ' ' if part[..at].ends_with(',') => 2,
            _ => continue,
        };
        found.push(((depth, tightness), at));
    }
    let loosest = found.iter().map(|(hold, _)| *hold).min();
    found.into_iter().filter(|(hold, _)| Some(*hold) == loosest).map(|(_, at)| at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const EQUATION: &str = "p(a, b) = p(a, b, R_b=1) * odds[R_b]^(1-R_b) / p(R_b=1 | a, c)";

    #[test]
    fn lines_break_between_factors() {
        assert_eq!(
            lines(EQUATION, 36),
            ["p(a, b) = p(a, b, R_b=1)", "   * odds[R_b]^(1-R_b)", "   / p(R_b=1 | a, c)"]
        );
    }

    #[test]
    fn nothing_is_lost_at_any_width() {
        for width in 0..70 {
            let lines = lines(EQUATION, width);
            assert_eq!(lines.concat().replace(' ', ""), EQUATION.replace(' ', ""));
            assert!(lines.iter().all(|line| line.len() <= width.max(1)), "{lines:?}");
        }
    }
}
