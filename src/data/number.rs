//! Numbers as files spell them.

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub(crate) fn from_char(mark: char) -> Self {
        if mark == ',' { Self::Comma } else { Self::Point }
    }

    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

/// The shortest text that reads back as exactly this number.
pub(crate) fn shortest(number: f64) -> String {
    if number == 0.0 || (1e-7..1e16).contains(&number.abs()) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}

/// Reads a plain number such as `-12.5` from the start of `bytes`. Gives it, its decimals if the last of
/// them is a zero, and its length. `mark` is the decimal mark, or `None` to take whole numbers only.
/// This is the inner loop of reading.
///
/// It declines `007` and very long whole numbers, which may be codes whose spelling matters.
#[inline(always)]
pub(crate) fn plain_prefix(bytes: &[u8], mark: Option<Mark>) -> Option<(f64, u8, usize)> {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let negative = bytes.first() == Some(&b'-');
    let start = usize::from(negative);
    let mut mantissa = 0;
    let mut end = digits(bytes, start, &mut mantissa);
    let whole = end - start;
    if whole > 15 || (whole > 1 && bytes[start] == b'0') {
        return None;
    }
    let mut decimals = 0;
    if mark.is_some_and(|mark| bytes.get(end) == Some(&mark.byte())) {
        let after = many_digits(bytes, end + 1, &mut mantissa);
        decimals = after - (end + 1);
        end = after;
    }
    if whole + decimals == 0 {
        return None;
    }
    if whole + decimals > 15 || matches!(bytes.get(end), Some(b'e' | b'E')) {
        return long_prefix(bytes, end, mark).map(|(number, end)| (number, 0, end));
    }
    // Both operands are exact, so the quotient is the correctly rounded value.
    let size = mantissa as i64 as f64 / POWERS[decimals];
    let number = f64::from_bits(size.to_bits() | u64::from(negative) << 63);
    Some((number, decimals as u8 * u8::from(bytes[end - 1] == b'0'), end))
}

/// Adds the run of digits at `at` to `mantissa`, and gives the place after it.
#[inline(always)]
fn digits(bytes: &[u8], mut at: usize, mantissa: &mut u64) -> usize {
    while let Some(digit) = bytes.get(at).map(|byte| byte.wrapping_sub(b'0')).filter(|&d| d < 10) {
        *mantissa = mantissa.wrapping_mul(10).wrapping_add(u64::from(digit));
        at += 1;
    }
    at
}

/// Does what [`digits`] does, for up to seven digits at once and with no branch on their number.
#[inline(always)]
fn many_digits(bytes: &[u8], at: usize, mantissa: &mut u64) -> usize {
    const POWERS: [u64; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
    const EACH_BYTE: u64 = u64::MAX / 0xFF;
    let Some(&word) = bytes.get(at..).and_then(<[u8]>::first_chunk) else {
        return digits(bytes, at, mantissa);
    };
    let values = u64::from_le_bytes(word) ^ (EACH_BYTE * u64::from(b'0'));
    let over_nine = (values | values.wrapping_add(EACH_BYTE * (0x80 - 10))) & (EACH_BYTE * 0x80);
    let count = over_nine.trailing_zeros() as usize / 8;
    if !(1..8).contains(&count) {
        return digits(bytes, at, mantissa);
    }
    // Shifting puts zeros before the digits. Neighbours then merge into pairs, fours and eights.
    let values = values << (64 - 8 * count);
    let pairs = (values.wrapping_mul(10) + (values >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    let number = (fours.wrapping_mul(10_000) + (fours >> 32)) & 0xFFFF_FFFF;
    *mantissa = mantissa.wrapping_mul(POWERS[count]).wrapping_add(number);
    at + count
}

#[inline(never)]
fn long_prefix(bytes: &[u8], end: usize, mark: Option<Mark>) -> Option<(f64, usize)> {
    let (number, length): (f64, usize) = match mark? {
        Mark::Point => fast_float2::parse_partial(bytes).ok()?,
        Mark::Comma => {
            let mut copy = [0; 40];
            let copy = &mut copy[..bytes.len().min(40)];
            for (to, &from) in copy.iter_mut().zip(bytes) {
                *to = if from == b',' { b'.' } else { from };
            }
            fast_float2::parse_partial(copy).ok().filter(|&(_, length)| length < 40)?
        }
    };
    (number.is_finite() && length >= end).then_some((number, length))
}

/// A whole cell as a plain number.
#[inline]
pub(crate) fn plain(cell: &[u8], mark: Option<Mark>) -> Option<(f64, u8)> {
    let (number, decimals, length) = plain_prefix(cell, mark)?;
    (length == cell.len()).then_some((number, decimals))
}

/// A number as people and spreadsheets write it, such as `1 234,5`, `+3`, `$1,200` or `12%`.
/// Gives its value and its sign of currency or percent, if it has one.
pub(crate) fn written(text: &str, mark: Mark) -> Option<(f64, Option<char>)> {
    // East Asian keyboards type a wide copy of each ASCII character.
    let narrow = |c: char| match c {
        '！'..='～' => char::from((u32::from(c) - 0xFEE0) as u8),
        _ => c,
    };
    if text.contains(|c| narrow(c) != c) {
        return written(&text.chars().map(narrow).collect::<String>(), mark);
    }
    let is_unit = |c: &char| "%$€£¥₹".contains(*c);
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let (mut negative, mut body) = bracketed.map_or_else(|| split_sign(text), |rest| (true, rest));
    let unit = body.chars().next().filter(is_unit).or(body.chars().next_back().filter(is_unit));
    if let Some(unit) = unit {
        body = body.strip_prefix(unit).or(body.strip_suffix(unit))?.trim();
        if !negative {
            (negative, body) = split_sign(body);
        }
    } else if bracketed.is_some() {
        // Without a currency, (5) is as likely a footnote or a doubtful value as minus five.
        return None;
    }
    let decimal = char::from(mark.byte());
    if !body.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, fraction) = body.split_once(decimal).unwrap_or((body, ""));
    let is_separator = |c: char| c == char::from(mark.other().byte()) || " '’".contains(c);
    let mut spelt = match whole.chars().find(|&c| is_separator(c)) {
        Some(separator) => ungrouped(whole, separator)?,
        None => whole.to_owned(),
    };
    if body.contains(decimal) {
        spelt.push('.');
        spelt.push_str(fraction);
    }
    let size: f64 = fast_float2::parse(&spelt).ok().filter(|size: &f64| size.is_finite())?;
    Some((if negative { -size } else { size }, unit))
}

/// The number that a text is with a decimal point, or else with a decimal comma.
pub(crate) fn with_either_mark(text: &str) -> Option<f64> {
    written(text, Mark::Point).or_else(|| written(text, Mark::Comma)).map(|(number, _)| number)
}

pub(crate) fn is_number(text: &str) -> bool {
    with_either_mark(text).is_some()
}

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix(['-', '−', '–']) {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// The digits of `1,234,567`, or of `12,34,567` as written in India.
fn ungrouped(whole: &str, separator: char) -> Option<String> {
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    let all_of = |length| middle.iter().all(|group| group.len() == length);
    let digits = groups.concat();
    ((1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (all_of(3) || (separator == ',' && first.len() < 3 && all_of(2)))
        && digits.bytes().all(|byte| byte.is_ascii_digit()))
    .then_some(digits)
}

/// How many cells can be read with only one of the two decimal marks.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Evidence {
    point: usize,
    comma: usize,
}

impl Evidence {
    pub(crate) fn see(&mut self, text: &str) {
        if text.contains(['.', ',']) {
            match (written(text, Mark::Point), written(text, Mark::Comma)) {
                (Some(_), None) => self.point += 1,
                (None, Some(_)) => self.comma += 1,
                _ => {}
            }
        }
    }

    pub(crate) fn shows(self, mark: Mark) -> bool {
        match mark {
            Mark::Point => self.point > 0,
            Mark::Comma => self.comma > 0,
        }
    }

    /// The mark, when all the evidence is on one side.
    pub(crate) fn mark(self) -> Option<Mark> {
        [Mark::Point, Mark::Comma].into_iter().find(|&m| self.shows(m) && !self.shows(m.other()))
    }
}
