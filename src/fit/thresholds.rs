//! The statistical rules of thumb, each with its reason.
//!
//! Limits on time and memory, and the tolerances of solvers, stay beside their code.

// Rows that a model needs

/// With fewer on its rarer side, a logistic fit is biased and often separated, and is penalised
/// instead.
pub(crate) const ROWS_PER_LINEAR_COEFFICIENT: f64 = 5.0;
/// A spline is free in its tails, where rows are fewest and weights largest.
pub(crate) const ROWS_PER_SPLINE_COEFFICIENT: f64 = 25.0;
/// The usual rule, for whatever has no reason to ask for more or less: a cell of a table, a further
/// term of a logistic model, a calibration equation, a fit weighted by a pattern's own odds, a group's
/// own slope.
pub(crate) const ROWS_PER_COEFFICIENT: f64 = 10.0;
/// With fewer rows for each coefficient, products make predictions wilder than their absence.
pub(crate) const ROWS_PER_PRODUCT: f64 = 3.0;
/// A tilt works by reweighting residuals, of which a model fitted to few rows leaves too little.
pub(crate) const ROWS_PER_TILTED_COEFFICIENT: f64 = 15.0;
/// With this many rows for each coefficient, predictors that repeat each other do so in truth.
pub(crate) const ROWS_PER_TRUE_REPEAT: f64 = 5.0;
/// Each level of a category needs this many rows, on each side, to have slopes of its own.
pub(crate) const ROWS_PER_LEVEL: f64 = 20.0;
/// And this many for curves of its own: three coefficients of a spline.
pub(crate) const ROWS_PER_CURVED_LEVEL: f64 = 75.0;
/// Groups that a question compares are hurt most by sharing the slopes of their odds, so they part with
/// fewer rows.
pub(crate) const ROWS_PER_COMPARED_SLOPE: f64 = 5.0;
/// A value that fewer people have gets no level of its own, and stays on the line.
pub(crate) const LEAST_PER_VALUE: f64 = 10.0;
/// Fewer observed rows in some level of some group would leave that cell's coefficient all but free.
pub(crate) const LEAST_PER_CROSSED_CELL: f64 = 3.0;
/// A table this small is fitted whole however few the rows, since a smaller model would save little.
pub(crate) const ALWAYS_SUPPORTED_CELLS: f64 = 8.0;
/// An indicator with fewer blanks among a variable's observed rows cannot show how it tells of it.
pub(crate) const LEAST_BLANKS: f64 = 10.0;
/// The share of a regression's information that negative weights may cancel before its coefficients are
/// mostly noise.
pub(crate) const MOST_CANCELLED: f64 = 0.5;

// What a variable is taken for

/// A numeric column with at most this many values can be used as groups or cells.
pub(crate) const MOST_DISCRETE_VALUES: usize = 50;
/// A partly missing number with at most this many values is a scale. A normal law would put values
/// between its steps.
pub(crate) const MOST_SCALE_STEPS: usize = 10;
/// A floor or ceiling that this share of rows are at, such as a cost of zero, is copied and never
/// moved.
pub(crate) const ATOM_SHARE: f64 = 0.05;
/// A normal model of a predictor more skewed than this biases its slope.
pub(crate) const MOST_SKEW: f64 = 1.0;
/// An interaction brings all those inside it, which double with each variable.
pub(crate) const HIGHEST_ORDER: usize = 8;
/// Two visits whose standard deviations are within this factor are taken to share their units.
pub(crate) const SAME_SCALE: f64 = 3.0;
/// A variable that is recorded in under this share of the rows that miss another, or of those that have
/// it, says nothing about that one. Its values there are only the imputation model's echo.
pub(crate) const LEAST_RECORDED: f64 = 0.02;
/// A variable is an earlier visit of another when this share of its blanks are in rows that miss the
/// other too.
pub(crate) const NESTED_SHARE: f64 = 0.9;
/// A visit that is blank in a smaller share of all rows has stray gaps, not dropout worth a model.
pub(crate) const LEAST_DROPOUT: f64 = 0.01;
/// A predictor with this share of a question's blanks is the one to be doubly robust for.
pub(crate) const MOST_OF_THE_BLANKS: f64 = 0.8;

// Terms that the data call for

/// The chance that a model which is already right gains any term.
pub(crate) const SHAPE_FALSE_ALARM: f64 = 0.01;
/// The chance that the groups part on a slope that they share.
pub(crate) const GROUP_FALSE_ALARM: f64 = 0.05;
/// The more values a number has, the likelier it is a measurement, such as age. To pass for codes it
/// needs a statistic that is its degrees of freedom times one for so many of them, up to the most.
pub(crate) const VALUES_PER_DOUBT: f64 = 5.0;
pub(crate) const MOST_DOUBT: f64 = 8.0;

// The choice of route

/// A pattern with fewer people for each variable is too thin for a model of its own.
pub(crate) const PEOPLE_PER_VARIABLE: f64 = 10.0;
/// Three variables cannot make so many patterns.
pub(crate) const MANY_PATTERNS: usize = 8;
/// When a smaller share of the rows that have the question's variables is complete, weighting wastes
/// too much of what was recorded, unless complete rows are so plentiful that waste does not matter.
pub(crate) const LEAST_USED: f64 = 0.4;
pub(crate) const PLENTY_PER_VARIABLE: f64 = 2000.0;
/// A pattern too thin for a model gets a constant chance. Such patterns may hold this multiple of the
/// root of all people, which moves a mean by as much of its error if they differ by a standard deviation.
pub(crate) const MOST_UNMODELLED: f64 = 0.25;
/// Chances that are logistic in form can add up to nearly one in a corner, and the row there then gets any
/// weight. Past this multiple of the root of all people, one row a standard deviation out moves a mean by
/// as much of its error.
pub(crate) const MOST_PATTERN_WEIGHT: f64 = 0.5;

// Multiple robustness

/// With fewer rows, on the rarer side for a response, trees predict little but noise.
pub(crate) const LEAST_FOR_TREES: f64 = 50.0;
/// The people that a tree's leaf needs.
pub(crate) const LEAST_PER_LEAF: f64 = 10.0;
/// A row of so many people is shared evenly between the folds, since no one of them bends a fit.
pub(crate) const EVENLY_FOLDED: f64 = 50.0;

// Support

/// When this share of all rows has no complete row like it, an estimate is largely a guess, and is
/// withheld.
pub(crate) const WITHHOLD_SHARE: f64 = 0.05;
/// A hole holds at least this many rows and this share of all, so that chance and trifles raise no
/// alarm.
pub(crate) const LEAST_HOLE_ROWS: f64 = 30.0;
pub(crate) const LEAST_HOLE_SHARE: f64 = 0.005;
/// Not zero, so that a stray respondent cannot hide a hole.
pub(crate) const MOST_COMPLETE_IN_HOLE: f64 = 0.01;

// Causal effects

/// A treatment with more values is a dose, and its arms are too thin to be compared one by one.
pub(crate) const MOST_ARMS: usize = 8;
/// The histories of a treatment double with each visit, and so does the spread of their weights.
pub(crate) const MOST_TREATED_VISITS: usize = 10;
/// With fewer positive outcomes in an arm, its estimated mean can be zero or less, and has no logarithm.
pub(crate) const LEAST_FOR_RATIO: f64 = 3.0;
/// A chance of treatment under this share of the usual one leaves too few in that arm to speak for the rest.
pub(crate) const UNLIKELY_TREATMENT: f64 = 0.02;
/// A fitted chance as small as this comes from separation.
pub(crate) const NO_CHANCE: f64 = 1e-6;

// Shadows and instruments

/// A tilt whose weights are worth fewer rows than this can be neither tested nor trusted.
pub(crate) const LEAST_TILTED_ROWS: f64 = 15.0;
/// Each column of a witness costs two sweeps at every γ, and their covariances grow noisy with their number.
pub(crate) const MOST_WITNESSES: usize = 8;
/// How often several sound witnesses are found to disagree, which comes out of the interval's coverage,
/// and several useless ones to tell something.
pub(crate) const WITNESSES_FALSE_ALARM: f64 = 0.002;

// Intervals

/// Below this many people in a group, its sandwich is too noisy for a normal interval.
pub(crate) const FEW_PEOPLE: f64 = 20.0;
/// However few rows carry a variance, they leave it this many degrees of freedom.
pub(crate) const LEAST_FREEDOM: f64 = 3.0;
/// The same for a hazard ratio. One long survivor often has much of its variance, and the allowance for leverage
/// has counted that already: in resampled real cohorts, fewer widened intervals by up to two fifths and hardly covered more.
pub(crate) const LEAST_HAZARD_FREEDOM: f64 = 10.0;
/// The correlation within clusters by which an interval allows for their uneven sizes. It is a usual one in
/// health studies, and is not estimated, since a sample that understates its variance understates this too.
pub(crate) const WORKING_CORRELATION: f64 = 0.02;
/// A variance on fewer degrees of freedom is too rough to be believed when it is below that of independent
/// rows.
pub(crate) const FEW_CLUSTERS: f64 = 8.0;
/// An interval that uneven clusters widen by more than this differs visibly from other software's.
pub(crate) const NOTED_WIDENING: f64 = 1.2;
/// A row that all but settles a coefficient would otherwise divide its rounding error by zero.
pub(crate) const MOST_LEVERAGE: f64 = 0.9;
/// Among more rows than this, no one of them bends a fit enough to be worth a pass to find out.
pub(crate) const MOST_LEFT_OUT: usize = 20_000;
/// A weight that carries this share of the total, and is large in itself, makes the normal
/// approximation doubtful.
pub(crate) const DOMINANT_WEIGHT: f64 = 0.05;
pub(crate) const LARGE_WEIGHT: f64 = 10.0;
/// So do complete rows that are worth fewer than this under their weights.
pub(crate) const FEW_EFFECTIVE_ROWS: f64 = 30.0;
/// With more effective complete rows for each coefficient, or more people, a tilt's sandwich needs no
/// jackknife.
pub(crate) const ROWS_PER_UNWIDENED_COEFFICIENT: f64 = 100.0;
pub(crate) const MOST_WIDENED_PEOPLE: f64 = 2000.0;
/// Past this share of failed bootstrap samples, those that remain are a biased selection.
pub(crate) const WORRYING_FAILURES: f64 = 0.05;

// Simulation and integration error

/// Copies are added until each Monte Carlo error is under this share of the standard error, where it
/// adds half a percent to it.
pub(crate) const MONTE_CARLO_SHARE: f64 = 0.1;
/// The correlation that may be left between the cells of two copies from one chain.
pub(crate) const MOST_COPY_CORRELATION: f64 = 0.1;
/// The largest R-hat and least effective size that are enough to tell that chains agree.
pub(crate) const MIXED: (f64, f64) = (1.05, 100.0);
/// The same for chains whose quantiles are reported as an interval.
pub(crate) const WELL_MIXED: (f64, f64) = (1.02, 400.0);
/// The share of a standard error by which a finer rule may move an estimate before the interval
/// misleads.
pub(crate) const MOST_INTEGRATION_ERROR: f64 = 0.25;

// Tests and alarms

/// The customary level, after any adjustment for multiplicity.
pub(crate) const SIGNIFICANCE: f64 = 0.05;
/// A test needs this many rows, seen or expected, on each side or in each cell for its null
/// distribution to hold.
pub(crate) const LEAST_TESTED_ROWS: f64 = 5.0;
/// Shared among the patterns, so that a true graph is accused in under 1% of samples.
pub(crate) const PATTERN_FALSE_ALARM: f64 = 0.005;
/// A pattern whose count is off by a smaller share is not worth a warning, however sure a large sample
/// makes it.
pub(crate) const MATERIAL_PATTERN_GAP: f64 = 0.1;
/// Patterns in which neither count reaches this are too rare to judge.
pub(crate) const LEAST_PATTERN_ROWS: f64 = 20.0;
/// Another peak this close in log-likelihood lies inside a 95% likelihood region.
pub(crate) const RIVAL_PEAK: f64 = 1.92;
/// Graphs within this much of the lowest BIC are said to fit well; a larger gap is customarily very
/// strong evidence.
pub(crate) const GOOD_FIT: f64 = 10.0;
/// A contradicted edge moves the answer when it does so by this share of a standard error, which would
/// cost an interval about three points of its coverage.
pub(crate) const MATERIAL_MOVE: f64 = 0.5;
/// The chance that a method whose models are right is withheld, over all of its terms.
pub(crate) const DISAGREEMENT_FALSE_ALARM: f64 = 0.005;
/// Two right methods differ by the root of the difference of their variances if one is efficient
/// (Hausman, Econometrica 46, 1978). Neither quite is, so this share of the larger error is added.
pub(crate) const LEAST_NOISE: f64 = 0.3;
/// Where unseen values drive what is missing, the methods lean on different rows, and differ by more.
pub(crate) const NOISE_UNDER_MNAR: f64 = 0.7;
/// In standard errors: the gap that is too much for a model known to lack a curve.
pub(crate) const MATERIAL_METHOD_GAP: f64 = 0.5;
/// Outcome models should add precision. Where they cost this much of it they are extrapolating.
pub(crate) const UNSTEADY_RATIO: f64 = 1.5;
/// Short of this `dr` is still the safer, since it is where outcome models struggle that `ipw`
/// understates its error.
pub(crate) const WILD_RATIO: f64 = 6.0;
