//! What a line of a file says, and how its named values become that.

use anyhow::{Context, ensure};
use gemmsmith_tuned::{Library, Solution};

use crate::rocblas::RocblasFlags;
use crate::values::{number, switch};
use crate::{Defaults, Problem, ProblemFlags};

/// What hipblaslt-bench offers unless it is told.
const BENCH_WORKSPACE: u64 = 128 << 20;

/// A group gives these once for each of its products.
#[rustfmt::skip]
const OF_EACH_PRODUCT: [&str; 14] = [
    "m", "n", "k", "sizem", "sizen", "sizek", "lda", "ldb", "ldc", "ldd", "stride_a", "stride_b", "stride_c", "stride_d",
];

/// A flag without its dashes, or a key, or a column; and its value.
pub(crate) type Field<'t> = (&'t str, &'t str);

/// The way in which a problem was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Flags with no program's name before them.
    Flags,
    /// A command line of a bench program.
    CommandLine,
    /// An entry of a profile.
    Profile,
    /// An entry of hipBLASLt's profile with kernels' names.
    ExtendedProfile,
    /// A line of rocBLAS's trace.
    Trace,
    /// A row of an override file, or of a bench program's results.
    Table,
    /// A row of TunableOp's CSV.
    TunableOp,
    /// A layer of a model's `config.json`.
    Model,
}

/// One problem of a file, with all else that the file says of it.
#[derive(Clone, Debug)]
pub struct Call {
    /// How it was written.
    pub form: Form,
    /// Its flags. Those of rocBLAS are put as hipblaslt-bench's.
    pub flags: ProblemFlags,
    /// What they mean, with the defaults of the program that they were written for.
    pub problem: Problem,
    /// How many calls it stands for.
    pub count: u64,
    /// The solution that it names; in a log, the one that ran.
    pub solution: Option<Solution>,
    /// The time of one call.
    pub microseconds: Option<f64>,
    /// The layers of a model that make it.
    pub layers: Vec<&'static str>,
    /// The architecture that it was tuned on, if its row says so.
    pub tuned_on: Option<String>,
    named_workspace: Option<u64>,
}

impl Call {
    /// The bytes of workspace that it offers, where `given` is the user's default. `None` if nothing says.
    pub fn workspace(&self, given: Option<u64>) -> Option<u64> {
        match (self.form, self.problem.library) {
            (Form::CommandLine, Some(Library::Hipblaslt)) => {
                self.named_workspace.or(given).or(Some(BENCH_WORKSPACE))
            }
            // For rocblas-bench, 0 leaves it to the library.
            (Form::CommandLine, _) => self.named_workspace.filter(|&bytes| bytes > 0).or(given),
            _ => given,
        }
    }

    /// One call, or one for each product of a group. A name that means nothing here is passed over.
    pub(crate) fn of_fields(
        form: Form,
        library: Option<Library>,
        fields: &[Field<'_>],
    ) -> anyhow::Result<Vec<Self>> {
        let is_grouped = |&(name, value): &Field<'_>| {
            name == "grouped_gemm" && switch(name, value).ok() == Some(true)
        };
        if !fields.iter().any(is_grouped) {
            return Ok(vec![Self::of_product(form, library, fields)?]);
        }
        let named = |name| Vec::from_iter(fields.iter().filter(|field| field.0 == name).copied());
        let repeated = OF_EACH_PRODUCT.map(named);
        let is_shared = |field: &&Field<'_>| !OF_EACH_PRODUCT.contains(&field.0);
        let shared = Vec::from_iter(fields.iter().filter(is_shared).copied());
        ensure!(shared.len() < 1000, "the group has too many flags");
        let product = |at: usize| {
            let own = (repeated.iter()).filter_map(|each| each.get(at).or(each.last()));
            let fields = Vec::from_iter(shared.iter().chain(own).copied());
            Self::of_product(form, library, &fields)
        };
        let products = repeated.iter().map(Vec::len).fold(1, usize::max);
        (0..products).map(product).collect()
    }

    pub(crate) fn of_product(
        form: Form,
        library: Option<Library>,
        fields: &[Field<'_>],
    ) -> anyhow::Result<Self> {
        let mut flags = ProblemFlags {
            library,
            ..ProblemFlags::default()
        };
        let mut rocblas = (library == Some(Library::Rocblas)).then(RocblasFlags::default);
        let mut count = 1;
        let mut index = None;
        let mut named_workspace = None;
        let mut tuned_on = None;
        for &(name, value) in fields {
            match name {
                "call_count" => count = number(name, value)?,
                // A value that is no such number counts as absent, since it does not change the problem.
                "solution_index" => index = value.parse().ok(),
                "workspace" => named_workspace = value.parse().ok(),
                "gcnArchName" => tuned_on = Some(value.to_owned()),
                _ => flags.set(name, value)?,
            }
            if let Some(rocblas) = &mut rocblas {
                rocblas.set(name, value)?;
            }
        }
        if !matches!(form, Form::Flags | Form::CommandLine) {
            let sizes = flags.m.and(flags.n).and(flags.k);
            sizes.context("a problem needs `M`, `N` and `K`")?;
        }
        if let Some(rocblas) = rocblas {
            rocblas.apply(form, &mut flags)?;
        }
        let defaults = match form {
            Form::CommandLine => Defaults::OF_COMMAND_LINES,
            _ => Defaults::UPSTREAM,
        };
        let owner = library.unwrap_or(Library::Hipblaslt);
        Ok(Self {
            form,
            problem: Problem::resolve(&flags, defaults)?,
            flags,
            count,
            solution: index.and_then(|index| Solution::as_written(owner, index)),
            microseconds: None,
            layers: Vec::new(),
            tuned_on,
            named_workspace,
        })
    }
}
