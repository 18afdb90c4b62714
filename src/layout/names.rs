//! Names cut to a width, so that no two read the same.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::text::visible;

/// In so few columns a name is best known by its start alone, if no other shares that.
const BARE: usize = 6;

/// Each name, made safe to show, in at most `width` columns. A cut name keeps both of its ends, or
/// where that is not enough, the part that sets it apart, or at the last a number.
pub(crate) fn cut_apart<S: AsRef<str>>(names: &[S], width: usize) -> Vec<String> {
    let whole: Vec<String> = names.iter().map(|name| visible(name.as_ref()).into()).collect();
    let starts = whole.iter().map(|name| start(name, width)).counts();
    let first_try = |name: &String| match start(name, width) {
        start if width <= BARE && starts[start] == 1 => start.to_owned(),
        _ => ends(name, width),
    };
    let mut cuts: Vec<String> = whole.iter().map(first_try).collect();
    for is_last_resort in [false, true] {
        for alike in (0..cuts.len()).into_group_map_by(|&place| cuts[place].clone()).into_values() {
            for &place in alike.iter().filter(|&&it| alike.len() > 1 && whole[it].width() > width) {
                let name = &whole[place];
                let others = alike.iter().filter(|&&other| other != place);
                let shared = others.map(|&other| shared_start(name, &whole[other])).max();
                cuts[place] = match is_last_resort {
                    false => with_middle(name, shared.unwrap_or(0), width),
                    true => joined(name, &format!("#{}", place + 1), width),
                };
            }
        }
    }
    cuts
}

fn ends(name: &str, width: usize) -> String {
    if name.width() <= width {
        return name.to_owned();
    }
    let tails = name.char_indices().rev().map(|(at, _)| &name[at..]);
    let tail = tails.take_while(|tail| tail.width() <= width / 3).last().unwrap_or("");
    joined(name, &format!("{}{tail}", gap(width)), width)
}

/// The start of the name, and then what follows its first `shared` bytes.
fn with_middle(name: &str, shared: usize, width: usize) -> String {
    // A number is kept whole: 12 and 22 must not both read as 2.
    let from = name[..shared].trim_end_matches(|c: char| c.is_ascii_digit()).len();
    joined(name, &format!("{}{}", gap(width), start(&name[from..], width.div_ceil(2))), width)
}

/// Very short cuts have no column to spare for an ellipsis.
fn gap(width: usize) -> &'static str {
    if width > 4 { "…" } else { "" }
}

fn joined(name: &str, end: &str, width: usize) -> String {
    let cut = format!("{}{end}", start(name, width.saturating_sub(end.width())));
    start(&cut, width).to_owned()
}

fn start(text: &str, width: usize) -> &str {
    let starts = text.char_indices().map(|(at, c)| &text[..at + c.len_utf8()]);
    starts.take_while(|start| start.width() <= width).last().unwrap_or("")
}

fn shared_start(a: &str, b: &str) -> usize {
    a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
}
