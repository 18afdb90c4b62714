//! Round numbers for an axis, on a page or on the screen.

use crate::text;

/// The multiples of 1, 2 or 5 times a power of ten from `low` to `high`, with their labels. They
/// split the range into no more than `most` parts.
pub(crate) fn round_numbers(low: f64, high: f64, most: f64) -> Vec<(f64, String)> {
    round_step((high - low) / most).map_or_else(Vec::new, |step| multiples(step, low, high))
}

/// The smallest round step that is at least `least`.
pub(crate) fn round_step(least: f64) -> Option<f64> {
    let power = 10_f64.powf(least.log10().floor());
    let steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * power);
    steps.into_iter().find(|&step| step >= least && step.is_normal())
}

pub(crate) fn multiples(step: f64, low: f64, high: f64) -> Vec<(f64, String)> {
    let decimals = (-(step.log10() + 1e-9).floor()).max(0.0) as usize;
    let values = (0..40).map(|k| ((low / step - 1e-9).ceil() + f64::from(k)) * step);
    let label = |value: f64| match decimals > 6 || value.abs() >= 1e9 {
        true => text::significant(value, 3),
        false => text::fixed(value, decimals),
    };
    let inside = values.take_while(|value| *value <= high + 1e-9 * step);
    inside.map(|value| (value, label(value))).collect()
}

/// The same for an axis of logarithms: the logarithms of round ratios, labelled as those ratios.
pub(crate) fn round_ratios(low: f64, high: f64, most: f64) -> Vec<(f64, String)> {
    let ratios = if high - low < 2.0 {
        round_numbers(low.exp(), high.exp(), most)
    } else {
        let decades = (high - low) / std::f64::consts::LN_10;
        let digits: &[u8] = if most >= 3.0 * decades { &[1, 2, 5] } else { &[1] };
        let stride = (decades / most).ceil().max(1.0) as i32;
        let powers = (-30..30).filter(|power| power % stride == 0);
        let values = powers.flat_map(|power| digits.iter().map(move |it| format!("{it}e{power}")));
        let values = values.filter_map(|value| value.parse::<f64>().ok());
        values.map(|value| (value, text::significant(value, 1))).collect()
    };
    let ticks = ratios.into_iter().map(|(ratio, label)| (ratio.ln(), label));
    ticks.filter(|(place, _)| (low..=high).contains(place)).collect()
}
