//! The same symbols as plain text and as LaTeX, so that each formula is written once.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MathStyle {
    Text,
    Latex,
}

impl MathStyle {
    pub(crate) fn pick(self, text: &'static str, latex: &'static str) -> &'static str {
        if self == Self::Text { text } else { latex }
    }

    /// A user's name, which stays text.
    pub(crate) fn name(self, name: &str) -> String {
        if self == Self::Text {
            return name.to_owned();
        }
        let escape =
            |c: char| crate::text::latex_symbol(c).map_or_else(|| c.to_string(), str::to_owned);
        let escaped: String = crate::text::visible(name).chars().map(escape).collect();
        self.words(&escaped)
    }

    pub(crate) fn names(self, names: &[String]) -> Vec<String> {
        names.iter().map(|name| self.name(name)).collect()
    }

    /// The equation that gives the law of `kept` from `joint`, which is that of `all`.
    pub(crate) fn margin(self, kept: &[String], all: &[String], joint: &str) -> String {
        let others = all.iter().filter(|name| !kept.contains(name)).map(|name| self.name(name));
        let others = Vec::from_iter(others).join(", ");
        let sum = self.subscript(self.pick("sum", r"\sum"), &others);
        let law = self.call("p", &self.names(kept), &[]);
        if others.is_empty() {
            format!("{law} = {joint}")
        } else {
            format!("{law} = {sum} {joint}")
        }
    }

    /// Words of our own inside a formula.
    pub(crate) fn words(self, words: &str) -> String {
        if self == Self::Text { words.to_owned() } else { format!(r"\text{{{words}}}") }
    }

    pub(crate) fn equals(self, name: &str, value: u8) -> String {
        format!("{name}{}{value}", self.pick("=", "{=}"))
    }

    /// `f(of | given)`, without the bar when nothing is given.
    pub(crate) fn call(self, function: &str, of: &[String], given: &[String]) -> String {
        format!("{function}({}{})", of.join(", "), self.given(given))
    }

    pub(crate) fn expectation(self, factors: &[String], given: &[String]) -> String {
        let symbol = self.pick("E", r"\mathrm{E}");
        format!("{symbol}[{}{}]", self.product(factors), self.given(given))
    }

    fn given(self, given: &[String]) -> String {
        if given.is_empty() {
            return String::new();
        }
        format!(" {} {}", self.pick("|", r"\mid"), given.join(", "))
    }

    /// 1 where all the events hold, and 0 elsewhere.
    pub(crate) fn indicator(self, events: &[String]) -> String {
        self.call(self.pick("1", r"\mathbf{1}"), events, &[])
    }

    pub(crate) fn subscript(self, symbol: &str, index: &str) -> String {
        if self == Self::Text {
            format!("{symbol}[{index}]")
        } else {
            format!("{symbol}_{{{index}}}")
        }
    }

    pub(crate) fn power(self, base: &str, exponent: &str) -> String {
        if self == Self::Text {
            format!("{base}^{exponent}")
        } else {
            format!("{base}^{{{exponent}}}")
        }
    }

    pub(crate) fn product(self, factors: &[String]) -> String {
        if factors.is_empty() { "1".to_owned() } else { factors.join(self.pick(" * ", r" \cdot ")) }
    }

    /// `top` over the product of `bottom`.
    pub(crate) fn over(self, top: &str, bottom: &[String]) -> String {
        let product = self.product(bottom);
        match (self, bottom.len()) {
            (_, 0) => top.to_owned(),
            (Self::Text, 1) => format!("{top} / {product}"),
            (Self::Text, _) => format!("{top} / ({product})"),
            (Self::Latex, _) => format!(r"\frac{{{top}}}{{{product}}}"),
        }
    }
}
