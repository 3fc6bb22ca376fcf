//! What a solution states beyond its types: its kernel, and values that a runtime cannot work with.

use gemmsmith_schema::FormatSet;

use super::evidence::{TENSILE, TENSILE_LITE};
use super::faults::{Fault, Step, field};
use super::kernels::{self, Kernel};
use super::walk::{Context, Walk};
use super::{Effect, Kind};

/// From this `globalAccumulation` on, a kernel adds up the parts of a split K itself.
const ADDS_UP_ITSELF: i128 = 3;

/// The solution that is being read.
#[derive(Clone, Copy, Default)]
pub(super) struct Stated<'b> {
    /// The loaders that cannot read one of its values. For those, the others are not judged.
    pub damaged_for: FormatSet,
    pub is_source: bool,
    index: Option<i32>,
    name: Option<&'b [u8]>,
    kernel_name: Option<&'b [u8]>,
    processor: Option<&'b [u8]>,
    work_group: [u64; 3],
    macro_tile: [u64; 3],
    split_k: i128,
    accumulation: i128,
    stream_k: i128,
    is_stream_k_atomic: bool,
    sparse: i128,
    /// What its predicate asks of a problem.
    asked_sparse: Option<i128>,
    /// Those of A, B, C and D.
    types: [Option<&'static str>; 4],
    asked_types: [Option<&'static str>; 4],
}

/// Sets the item of `list` that `step` leads to.
fn set_item<T>(list: &mut [T], step: Step<'_>, value: T) {
    if let Step::Item(position) = step
        && let Some(item) = list.get_mut(position)
    {
        *item = value;
    }
}

impl<'b> Stated<'b> {
    #[inline]
    pub fn saw_int(&mut self, value: i128, at: &Context, step: Step<'_>) {
        match at.place {
            ("Solution", "index") => self.index = Some(value as i32),
            ("SizeMapping", "workGroup") => set_item(&mut self.work_group, step, value as u64),
            ("SizeMapping", "macroTile") => set_item(&mut self.macro_tile, step, value as u64),
            ("SizeMapping", "globalSplitU") => self.split_k = value,
            ("SizeMapping", "globalAccumulation") => self.accumulation = value,
            ("SizeMapping", "streamK") => self.stream_k = value,
            ("SizeMapping", "streamKAtomic") => self.is_stream_k_atomic = value != 0,
            ("ProblemType", "sparse") => self.sparse = value,
            ("Sparse", _) => self.asked_sparse = Some(value),
            _ => {}
        }
    }

    #[inline]
    pub fn saw_text(&mut self, text: &'b [u8], at: Context) {
        match at.place {
            ("Solution", "name") => self.name = Some(text),
            ("Solution", "kernelName") => self.kernel_name = Some(text),
            ("Processor", _) => self.processor = Some(text),
            _ => {}
        }
    }

    #[inline]
    pub fn saw_name(&mut self, name: Option<&'static str>, at: Context, step: Step<'_>) {
        match at.place {
            ("ProblemType", "aType") => self.types[0] = name,
            ("ProblemType", "bType") => self.types[1] = name,
            ("ProblemType", "cType") => self.types[2] = name,
            ("ProblemType", "dType") => self.types[3] = name,
            ("TypesEqual", _) => set_item(&mut self.asked_types, step, name),
            _ => {}
        }
    }

    /// Tensile's solutions have the name of their kernel, and only they can be source.
    fn kernel(&self, position: usize) -> Option<Kernel> {
        Some(Kernel {
            digest: kernels::digest(self.kernel_name.or(self.name)?),
            position: position as u32,
            is_named_apart: self.kernel_name.is_some(),
            is_source: self.is_source && self.kernel_name.is_none(),
        })
    }
}

impl Walk<'_> {
    /// After the solution at `position`.
    pub(super) fn end_solution(&mut self, position: usize) {
        let stated = std::mem::take(&mut self.solution);
        let index = stated.index.map(|index| (index, position));
        self.contents.indices.extend(index);
        self.contents.kernels.extend(stated.kernel(position));
        if stated.split_k > 1 && stated.accumulation < ADDS_UP_ITSELF {
            self.contents.needs_helpers.get_or_insert(position);
        }
        let mut report = |key, formats: FormatSet, effect, message: &dyn Fn() -> String| {
            let fault = Fault {
                kind: Kind::BadValue,
                effect,
                place: ("Solution", key),
                formats: formats & !stated.damaged_for,
            };
            let field = || format!("{}[{position}].{key}", field(&self.path));
            self.faults.add(fault, || (field(), message()));
        };
        let crash = Effect::CrashesOnUse;
        if stated.macro_tile[..2].contains(&0) {
            let message =
                || "a side of the tile is 0 or absent, and sizes are divided by it".into();
            report("sizeMapping.macroTile", FormatSet::ALL, crash, &message);
        }
        if stated.work_group.into_iter().fold(1, u64::wrapping_mul) == 0 {
            let message = || "the work group has no threads".into();
            report("sizeMapping.workGroup", TENSILE_LITE, crash, &message);
            report(
                "sizeMapping.workGroup",
                TENSILE,
                Effect::Undefined,
                &message,
            );
        }
        if stated.sparse != 0 && stated.asked_sparse == Some(0) {
            let message =
                || "the solution is sparse, but its predicate takes dense problems".into();
            report("problemType.sparse", FormatSet::ALL, crash, &message);
        }
        if let Some(processor) = stated.processor.filter(|_| stated.stream_k > 0) {
            let processor = String::from_utf8_lossy(processor);
            let unmodelled = FormatSet::of(|format| {
                let chips = format.stream_k_chips;
                chips.is_some_and(|chips| !chips.contains(&&*processor))
            });
            let message =
                || format!("Stream-K needs a model of the chip, and {processor:?} has none");
            report("sizeMapping.streamK", unmodelled, crash, &message);
        }
        let needs_partials = stated.stream_k > 0 && !stated.is_stream_k_atomic;
        let has_partials = stated.accumulation == ADDS_UP_ITSELF;
        if needs_partials != has_partials || !(0..=ADDS_UP_ITSELF).contains(&stated.accumulation) {
            let message = || {
                format!(
                    "{} does not go with a streamK of {}",
                    stated.accumulation, stated.stream_k
                )
            };
            report(
                "sizeMapping.globalAccumulation",
                TENSILE,
                Effect::FailsLaunch,
                &message,
            );
        }
        let mut types = stated.types.into_iter().zip(stated.asked_types);
        if let Some((own, asked)) =
            types.find_map(|(own, asked)| own.zip(asked).filter(|(own, asked)| own != asked))
        {
            let message =
                || format!("the solution has the type {own} where its predicate takes {asked}");
            report("problemType", TENSILE, Effect::FailsLaunch, &message);
        }
    }
}
