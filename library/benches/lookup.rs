//! The time of one lookup in a loaded library:
//! `cargo bench -p gemmsmith-library --bench lookup -- MASTER ARCH CUS`.
//!
//! Problems have random sizes and the type of a random solution, so that lookups spread over the
//! whole library. Each timed answer is checked against that of an untimed pass.

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use gemmsmith_library::select::{Device, Query, Selector};
use gemmsmith_library::wire::ProblemType;

const PROBLEMS: usize = 10_000;
const PASSES: usize = 31;

fn query(problem: &ProblemType, sizes: [u64; 3]) -> Query {
    let [a, b] = problem.compute_input_types();
    let mut query = Query::new(
        sizes,
        problem.compute_input_type.unwrap_or(a),
        problem.d_type,
        problem.compute_type.unwrap_or(problem.d_type),
    );
    query.types = [
        problem.a_type,
        problem.b_type,
        problem.c_type,
        problem.d_type,
    ];
    query.compute_input_type_b = Some(b);
    [query.trans_a, query.trans_b] =
        [problem.trans_a, problem.trans_b].map(|flag| flag == Some(true));
    query
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|each| each != "--bench")
        .collect();
    let [master, architecture, units] = &arguments[..] else {
        eprintln!("SKIPPED lookup: give a master library, an architecture and its compute units");
        return Ok(());
    };
    let (selector, device) = (
        Selector::open(Path::new(master))?,
        Device::new(architecture, units.parse()?),
    );
    let solutions = selector.solutions()?;
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = |bound: u64| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) % bound
    };
    let mut random_query = |_| {
        let sizes = [(); 3].map(|()| {
            let bound = 32 << below(10);
            1 + below(bound)
        });
        query(
            &solutions[below(solutions.len() as u64) as usize].problem_type,
            sizes,
        )
    };
    let queries: Vec<_> = (0..PROBLEMS).map(&mut random_query).collect();
    let answer = |query| {
        selector
            .best(&device, query)
            .map(|best| best.map(|solution| solution.index))
    };
    let expected = queries.iter().map(answer).collect::<Result<Vec<_>, _>>()?;
    let mut times = vec![Vec::new(); PROBLEMS];
    for _ in 0..PASSES {
        for ((query, expected), times) in queries.iter().zip(&expected).zip(&mut times) {
            let start = Instant::now();
            let found = answer(query)?;
            times.push(start.elapsed());
            assert_eq!(found, *expected);
        }
    }
    let mut medians: Vec<_> = times
        .into_iter()
        .map(|mut times| *times.select_nth_unstable(PASSES / 2).1)
        .collect();
    medians.sort();
    println!(
        "{} solutions, {} of {PROBLEMS} problems answered. Each problem's median of {PASSES} passes: \
         median {:.2?}, 90th percentile {:.2?}, mean {:.2?}",
        solutions.len(),
        expected.iter().flatten().count(),
        medians[PROBLEMS / 2],
        medians[PROBLEMS * 9 / 10],
        medians.iter().sum::<Duration>() / PROBLEMS as u32
    );
    Ok(())
}
