//! Choices among a few names, which flags, study files and JSON all spell alike.

/// An enum whose variants each have one name, for parsing, display and serde. `$noun` is for the
/// error about any other name. Variants after a semicolon are shown, and cannot be chosen.
macro_rules! choices {
    ($(#[$doc:meta])* $type:ident, $noun:literal: $($(#[$note:meta])* $variant:ident = $name:literal,)+ $(; $($unlisted:ident = $called:literal,)+)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        #[allow(unreachable_pub, reason = "only some choices are exported")]
        pub enum $type {
            $($(#[$note])* #[serde(rename = $name)] $variant,)+
            $($(#[serde(rename = $called)] $unlisted,)+)?
        }

        impl $type {
            pub(crate) const ALL: [Self; [$($name),+].len()] = [$(Self::$variant),+];

            pub(crate) fn name(self) -> &'static str {
                [$($name,)+ $($($called,)+)?][self as usize]
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = anyhow::Error;

            fn from_str(name: &str) -> anyhow::Result<Self> {
                let found = Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name.trim()));
                let all = || $crate::text::list(Self::ALL.map(Self::name));
                found.ok_or_else(|| anyhow::anyhow!("{name} is not {}; there are {}", $noun, all()))
            }
        }
    };
}
pub(crate) use choices;

choices! {
    /// How an arrow from a partly missing variable into an indicator is read.
    #[derive(Default)]
    Reading, "a reading":
    /// `x -> R_y` acts only in rows where x was recorded, and indicators may go missing together
    /// in any way: Rubin's MAR (Biometrika 63, 1976). `x -> R_x` still means the true value.
    Recorded = "recorded",
    /// `x -> R_y`: whether y is missing depends on x, recorded or not. Text with no mark has this.
    #[default]
    TrueValues = "true-values",
}

impl Reading {
    pub(crate) fn other(self) -> Self {
        match self {
            Self::TrueValues => Self::Recorded,
            Self::Recorded => Self::TrueValues,
        }
    }
}

choices! {
    /// A ready-made graph.
    Preset, "a preset":
    Mcar = "mcar",
    Mar = "mar",
    BlockParallel = "block-parallel",
    Icin = "icin",
    Dropout = "dropout",
}

impl Preset {
    pub(crate) fn reading(self) -> Reading {
        match self {
            Self::Mcar | Self::Mar | Self::Dropout => Reading::Recorded,
            Self::BlockParallel | Self::Icin => Reading::TrueValues,
        }
    }
}

choices! {
    /// A way to estimate.
    Method, "a method":
    CompleteCase = "complete-case",
    Regression = "regression",
    Ipw = "ipw",
    Aipw = "aipw",
    Dr = "dr",
    Mr = "mr",
    Em = "em",
    Bayes = "bayes",
    Mi = "mi",
    ;
    JumpToReference = "jump-to-reference",
    CopyReference = "copy-reference",
    CopyIncrements = "copy-increments",
}

choices! {
    /// How people who leave a trial come to be like its reference arm.
    AfterDropout, "an assumption about people who leave":
    Jump = "jump",
    Copy = "copy",
    Increments = "increments",
}

impl AfterDropout {
    pub(crate) fn method(self) -> Method {
        [Method::JumpToReference, Method::CopyReference, Method::CopyIncrements][self as usize]
    }
}

impl Method {
    pub(crate) const DEFAULT: [Self; 4] =
        [Self::CompleteCase, Self::Regression, Self::Ipw, Self::Dr];
    /// The order in which a single method is picked to stand for an analysis.
    pub(crate) const PREFERRED: [Self; 12] = [
        Self::JumpToReference,
        Self::CopyReference,
        Self::CopyIncrements,
        Self::Dr,
        Self::Mr,
        Self::Aipw,
        Self::Em,
        Self::Mi,
        Self::Bayes,
        Self::Ipw,
        Self::Regression,
        Self::CompleteCase,
    ];

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::CompleteCase => "Complete case",
            Self::Regression => "Regression",
            Self::Ipw => "IPW",
            Self::Aipw => "AIPW",
            Self::Dr => "Doubly robust",
            Self::Mr => "Multiply robust",
            Self::Em => "EM",
            Self::Bayes => "Bayes",
            Self::Mi => "Imputation",
            Self::JumpToReference => "Jump to reference",
            Self::CopyReference => "Copy reference",
            Self::CopyIncrements => "Copy increments",
        }
    }

    pub(crate) fn uses_likelihood(self) -> bool {
        matches!(self, Self::Em | Self::Bayes)
    }

    /// The methods that rest on a model of all the variables, and run only when asked for.
    pub(crate) fn models_all_variables(self) -> bool {
        self.uses_likelihood() || self == Self::Mi
    }

    /// The methods that can weight complete rows by each pattern's chance, where the others impute.
    pub(crate) fn can_weigh_patterns(self) -> bool {
        matches!(self, Self::Ipw | Self::Aipw)
    }

    /// The methods that a route carries out, from models of the response and of the outcome.
    pub(crate) fn follows_a_route(self) -> bool {
        matches!(self, Self::Regression | Self::Ipw | Self::Aipw | Self::Dr | Self::Mr)
    }
}
