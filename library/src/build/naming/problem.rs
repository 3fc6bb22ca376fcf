//! How problem types are spelt in the names of kernels and of lazy files.

use gemmsmith_schema::wire::{Activation, DataType};

use crate::build::problem::Problem;

/// Text that grows by the parts whose condition holds.
#[derive(Default)]
struct Name(String);

impl Name {
    fn add(&mut self, parts: &[&str]) -> &mut Self {
        self.0.extend(parts.iter().copied());
        self
    }

    fn when(&mut self, condition: bool, parts: &[&str]) -> &mut Self {
        if condition { self.add(parts) } else { self }
    }

    fn activation(&mut self, activation: Activation) -> &mut Self {
        match activation {
            Activation::None => self,
            Activation::All => self.add(&["_A"]),
            Activation::HipblasltAll => self.add(&["_HA"]),
            other => self.add(&["_", &other.name().to_uppercase()]),
        }
    }

    fn batching(&mut self, problem: &Problem) -> &mut Self {
        self.when(problem.grouped, &["_GG"])
            .when(!problem.grouped && !problem.strided_batched, &["_GB"])
    }

    fn scaling(&mut self, problem: &Problem) -> &mut Self {
        self.when(problem.scale_ab == "Scalar", &["_SAB"])
            .when(problem.scale_ab == "Vector", &["_SABV"])
            .when(problem.scale_cd, &["_SCD"])
            .when(problem.scale_alpha_vec != 0, &["_SAV"])
    }

    fn sparsity(&mut self, problem: &Problem) -> &mut Self {
        self.when(
            problem.sparse != 0,
            &[if problem.sparse == 2 { "_SPB" } else { "_SPA" }],
        )
    }
}

fn has_math_op(problem: &Problem) -> bool {
    problem.data == DataType::Float && problem.math_op != DataType::Float
}

/// Whether a name spells out the output and compute types.
fn spells_all_types(problem: &Problem) -> bool {
    use DataType::{BFloat8, BFloat8Float8, BFloat16, Float, Int8, Int32};
    let types = (problem.data, problem.dest, problem.compute);
    let uniform = problem.data == problem.dest && problem.dest == problem.compute;
    !uniform
        && !matches!(
            types,
            (Int8, Int8, Int32) | (BFloat8 | BFloat8Float8, BFloat16, Float)
        )
}

/// The start of a solution's name.
pub(in crate::build) fn problem_name(problem: &Problem) -> String {
    let [c, a, b, _] = &problem.indices;
    let mut name = Name::default();
    name.add(&["C", c, "_A", a, "_B", b])
        .when(
            problem.inputs != [problem.data; 2],
            &[
                "_",
                problem.inputs[0].letters(),
                problem.inputs[1].letters(),
            ],
        )
        .add(&["_", problem.data.letters()])
        .when(
            spells_all_types(problem),
            &[problem.dest.letters(), problem.compute.letters(), "_"],
        )
        .when(
            has_math_op(problem),
            &["_M", problem.math_op.letters(), "_"],
        )
        .when(problem.use_beta, &["B"])
        .when(
            problem.high_precision && !problem.silent_high_precision,
            &["H"],
        )
        .when(problem.initial_strides_ab, &["I"])
        .when(problem.initial_strides_cd, &["Ic"]);
    if problem.use_bias != 0 {
        let types: Vec<_> = problem
            .bias_types
            .iter()
            .map(|each| each.letters())
            .collect();
        name.add(&["_Bias"])
            .when(problem.bias_types != problem.default_bias_types(), &types)
            .when(problem.gradient, &["_BiasSrc", &problem.bias_source]);
    }
    let factor_dimensions = problem.use_bias.max(problem.scale_alpha_vec);
    name.when(
        factor_dimensions > 1,
        &[if factor_dimensions == 2 {
            "_FDN"
        } else {
            "_FDMN"
        }],
    )
    .when(
        problem.use_e,
        &[
            if problem.gradient { "_Grad" } else { "_Aux" },
            problem.aux.letters(),
        ],
    )
    .when(problem.amax_d, &["_AmaxD"])
    .sparsity(problem)
    .batching(problem)
    .activation(problem.activation)
    .when(
        problem.activation != Activation::None,
        &[problem.activation_compute.letters()],
    )
    .when(problem.activation_no_guard, &["NG"])
    .scaling(problem)
    .when(problem.user_arguments, &["_UserArgs"]);
    name.0
}

/// The stem of the lazy file for a problem type on one kind of device.
pub(in crate::build) fn file_stem(
    problem: &Problem,
    metric: Option<&str>,
    compute_units: Option<i32>,
    architecture: &str,
) -> String {
    let [a, b] = problem.input_types().map(DataType::letters);
    let dest = problem.dest.letters();
    let compute_units = compute_units.unwrap_or(0);
    let mut name = Name::default();
    name.add(&["TensileLibrary_", a, b, "_", dest, problem.data.letters()])
        .activation(problem.activation)
        .when(problem.use_bias != 0, &["_Bias"])
        .when(
            problem.use_e,
            &[if problem.gradient { "_Grad" } else { "_Aux" }],
        )
        .batching(problem)
        .scaling(problem)
        .sparsity(problem)
        .when(has_math_op(problem), &["_M", problem.math_op.letters()])
        .when(problem.user_arguments, &["_UA"])
        .add(&["_Type_", a, dest])
        .when(problem.high_precision, &["_HPA"])
        .when(metric.is_some(), &["_", metric.unwrap_or_default()])
        .add(&["_", &problem.operation()])
        .when(compute_units != 0, &["_CU", &compute_units.to_string()])
        .add(&["_", architecture]);
    name.0
}
