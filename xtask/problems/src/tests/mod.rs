//! Each form, read from text; and what is written, read again.

mod jobs;

use gemmsmith_schema::wire::DataType;

use crate::writers::{self, Winner};
use crate::*;

fn workload(text: impl AsRef<[u8]>) -> Workload {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Workload::read(&[file.path()], &ModelArgs::default()).unwrap()
}

fn problems(text: &str) -> Vec<Problem> {
    let workload = workload(text);
    assert_eq!(workload.facts[0].unused, 0, "{text}");
    Vec::from_iter(workload.problems.into_iter().map(|each| each.call.problem))
}

/// Each distinct problem's M and calls, and the lines that were not used.
fn counts(text: impl AsRef<[u8]>) -> (Vec<(usize, u64)>, u64) {
    let Workload { problems, facts } = workload(text);
    let counts = problems
        .iter()
        .map(|each| (each.call.problem.m, each.calls));
    (counts.collect(), facts[0].unused)
}

#[test]
fn rocblas_matches_each_row_that_is_written_for_it() {
    let runtime = gemmsmith_library::Format::named("rocblas").unwrap();
    let routines = [
        "gemm",
        "gemm_ex --beta 0.5",
        "gemm_batched --batch_count 2",
        "gemm_batched_ex --batch_count 1",
        "gemm_strided_batched_ex --batch_count 1",
        "gemm_strided_batched --batch_count 3",
    ];
    for routine in routines {
        let read = problems(&format!("rocblas-bench -m 8 -n 4 -k 2 -f {routine}\n"));
        let file = writers::rocblas_override(&winners(&read, Library::Rocblas));
        let overrides = gemmsmith_library::overrides::Overrides::read(&file, runtime);
        let query = read[0].query(runtime).unwrap();
        assert_eq!(overrides.indices(&query), [5], "{file}");
    }
}

#[test]
fn rocblas_says_the_same_in_its_three_logs_which_count_once() {
    let trace = "rocblas_gemm_strided_batched_ex,C,T,6,5,4,(2,0),0xa0,f32_c,4,24,0xb0,f32_c,5,0,(-1,0),0xc0,f32_c,6,30,\
        0xd0,f32_c,7,35,3,f32_c,1,10,use_cu_efficiency,atomics_not_allowed";
    let bench = "./rocblas-bench -f gemm_strided_batched_ex --transposeA C --transposeB T -m 6 -n 5 -k 4 --alpha 2 \
        --a_type f32_c --lda 4 --stride_a 24 --b_type f32_c --ldb 5 --stride_b 0 --beta -1 --c_type f32_c --ldc 6 --stride_c 30 \
        --d_type f32_c --ldd 7 --stride_d 35 --batch_count 3 --compute_type f32_c --algo 1 --solution_index 10 --flags 2 --atomics_not_allowed";
    let profile = "- { rocblas_function: \"rocblas_gemm_strided_batched_ex\", atomics_mode: atomics_not_allowed, a_type: \"f32_c\", \
        b_type: \"f32_c\", c_type: \"f32_c\", d_type: \"f32_c\", compute_type: \"f32_c\", transA: 'C', transB: 'T', M: 6, N: 5, K: 4, alpha: 2.0, \
        lda: 4, stride_a: 24, ldb: 5, stride_b: 0, beta: -1.0, ldc: 6, stride_c: 30, ldd: 7, stride_d: 35, batch_count: 3, algo: 1, \
        solution_index: 10, flags: use_cu_efficiency, call_count: 1 }";
    let [problem] = problems(bench).try_into().unwrap();
    assert_eq!(
        [problem.conjugate_a, problem.conjugate_b, problem.trans_b],
        [true, false, true]
    );
    assert_eq!(
        (problem.b.stride, problem.d.leading_dimension),
        (Some(0), 7)
    );
    let options = RocblasOptions {
        flags: 2,
        atomics: false,
        math_mode: 0,
        in_place: false,
        is_typed_routine: false,
    };
    assert_eq!(problem.rocblas, options);
    for text in [trace, bench, profile] {
        let read = workload(text).problems.remove(0);
        assert_eq!(read.call.problem, problem, "{text}");
        assert_eq!(read.winner().unwrap().solution.index(), Some(9));
    }
    let all = [trace, bench, "rocblas_sgemv,N,1,2", trace, bench, profile].join("\n");
    assert_eq!(counts(all), (vec![(6, 2)], 0));
}

#[test]
fn rocblas_bench_has_defaults_of_its_own() {
    let read = problems(
        "rocblas-bench -f gemm -m 8 -k 200 --batch_count 5 --a_type f64_r\n\
         rocblas-bench -f gemm_batched -r h --batch_count 5 --transposeA C\n\
         rocblas-bench -f gemm_strided_batched_ex -m 200 --ldd 300 --math_mode 1\n",
    );
    let [plain, pointers, strided] = read.try_into().unwrap();
    assert_eq!((plain.batch, plain.a.data_type), (1, DataType::Float));
    assert_eq!(
        [plain.a, plain.b].map(|each| each.leading_dimension),
        [128, 200]
    );
    assert_eq!(
        (pointers.batch, pointers.compute),
        (5, Compute::Sums(DataType::Half))
    );
    assert!(pointers.batch_of_pointers && pointers.trans_a && !pointers.conjugate_a);
    assert_eq!(
        [strided.a.stride, strided.c.stride],
        [Some(16_384), Some(25_600)]
    );
    assert_eq!(
        (strided.d, strided.compute),
        (strided.c, Compute::Fast(DataType::XFloat32))
    );
}

#[test]
fn a_group_gives_each_of_its_products() {
    let line = "hipblaslt-bench --grouped_gemm -m 1 -n 2 -k 3 -m 4 -n 5 -k 6 --transA T";
    let entry = "- { function: matmul, grouped_gemm:  m: 1, n: 2, k: 3, m: 4, n: 5, k: 6, transA: T, call_count: 1 }";
    let read = problems(line);
    let sizes = Vec::from_iter(read.iter().map(|each| [each.m, each.n, each.k]));
    assert_eq!(sizes, [[1, 2, 3], [4, 5, 6]]);
    assert_eq!(problems(entry), read);
}

#[test]
fn written_lists_may_take_several_lines_and_share_values() {
    let list = "- M: 1\n  N: &n 2\n  # why\n  K: 3\n\n- { M: 4,\n    N: *n, K: 6 }\n-\n  \"M\": 7\n  N: 8\n  K: 9\n";
    assert_eq!(counts(list), (vec![(1, 1), (4, 1), (7, 1)], 0));
}

#[test]
fn the_fastest_row_of_a_result_table_wins() {
    let header = "transA,transB,m,n,k,a_type,hipblaslt-Gflops,us";
    for between in ["", "\n", "warning: hot\n- item\n--verbose\n"] {
        let row = |time, index| {
            format!(
                "[0]:{header}\n    T,N,8,4,2,bf16_r,1,{time}\n{between}    --Solution index: {index}\n"
            )
        };
        let read = workload([row(9.5, 11), row(3.5, 12), row(4.0, 13)].concat());
        let winner = read.problems[0].winner().unwrap();
        assert_eq!(
            (winner.solution.index(), winner.microseconds, winner.line),
            (Some(12), Some(3.5), 5 + between.lines().count())
        );
    }
}

fn winners(problems: &[Problem], library: Library) -> Vec<Winner<'_>> {
    let winner = |(index, problem)| Winner {
        problem,
        solution: Solution::of_index(library, index),
        microseconds: Some(250.0),
    };
    (5..).zip(problems).map(winner).collect()
}

#[test]
fn tunable_op_is_written_as_it_was_read() {
    let text = "Validator,GCN_ARCH_NAME,gfx942:sramecc+:xnack-\n\
        GemmTunableOp_tf32_NT,nt_3_2_1_ld_4_2_5,Gemm_Hipblaslt_5,0.25\n\
        GemmAndBiasTunableOp_BFloat16_TN,tn_3_2_1_ld_1_1_3,Gemm_Hipblaslt_6,0.25\n\
        GemmStridedBatchedTunableOp_c10::complex<float>_CN,cn_3_2_1_B_7_ld_1_1_3,Gemm_Hipblaslt_7,0.25\n\
        ScaledGemmTunableOp_Float8_e4m3fnuz_Float8_e5m2fnuz_Half_TN,tn_3_2_1_ld_1_1_3_rw_1_bias_Half,Gemm_Hipblaslt_8,0.25\n";
    let read = problems(text);
    assert_eq!(
        (read[2].batch, read[3].features.scale_b),
        (7, Scale::Vector)
    );
    let validators = &workload(text).facts[0].validators;
    assert_eq!(
        writers::tunable_op(validators, &winners(&read, Library::Hipblaslt)).unwrap(),
        text
    );
    let old = workload("GemmTunableOp_Half_NN,nn_3_2_1,Gemm_Rocblas_21,0.5");
    assert_eq!(old.library(), Some(Library::Rocblas));
    let winner = old.problems[0].winner().unwrap();
    assert_eq!(
        (winner.solution.index(), winner.microseconds),
        (Some(20), Some(500.0))
    );
}

#[test]
fn command_lines_and_override_files_read_back() {
    let hipblaslt = problems(
        "hipblaslt-bench -m 9 --transA T -r f8_r --d_type f16_r --scaleA 2 --scaleB 2 --scaleC --bias_vector --bias_type f32_r \
            --activation_type silu --stride_a 1 --stride_b 2 --stride_c 3 --stride_d 4 --any_stride --batch_count 3\n\
         hipblaslt-bench -m 7 --gradient --activation_type gelu --bias_vector --bias_source a --compute_type f32_bf16_r --betai 2",
    );
    let rocblas = problems(
        "rocblas-bench -f gemm_strided_batched -r z --transposeB C --batch_count 2 --beta 1\n\
         rocblas-bench -f gemm_batched_ex -m 7 --outofplace --ldd 9 --flags 4 --math_mode 1 --atomics_not_allowed",
    );
    for (library, read) in [(Library::Hipblaslt, hipblaslt), (Library::Rocblas, rocblas)] {
        for problem in &read {
            let again = workload(writers::command_line(problem, library, Some(0)))
                .problems
                .remove(0);
            assert_eq!(again.call.problem, *problem);
            assert_eq!(again.call.solution.unwrap().index(), Some(0));
        }
        let winners = winners(&read[..1], library);
        let again = workload(match library {
            Library::Hipblaslt => writers::hipblaslt_override("abc", "gfx90a", 104, &winners),
            Library::Rocblas => writers::rocblas_override(&winners),
        });
        assert_eq!(again.problems[0].call.problem, read[0]);
        assert_eq!(
            again.problems[0].winner().unwrap().solution.index(),
            Some(5)
        );
        let revision = (library == Library::Hipblaslt).then_some("abc");
        assert_eq!(again.facts[0].git_version.as_deref(), revision);
    }
}
