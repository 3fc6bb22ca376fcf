//! Logs as jobs and their launchers leave them.

use std::io::Write;

use super::{counts, problems};

const LINE: &str =
    "hipblaslt-bench --api_method c -m 8 -n 4 -k 2 --lda 8 --a_type f16_r --compute_type f32_r";
const ENTRY: &str = "- { function: matmul, M: 8, N: 4, K: 2, a_type: f16_r, call_count: 1 }";
const ROCBLAS: &str =
    "./rocblas-bench -f gemm -r f32_r --transposeA N -m 8 -n 4 -k 2 --lda 8 --ldb 2 --ldc 8";
const TRACE: &str = "rocblas_sgemm,N,N,8,4,2,1,0xa0,8,0xb0,2,0,0xc0,8,atomics_allowed";

#[test]
fn every_log_survives_every_launcher() {
    for call in [LINE, ENTRY, ROCBLAS, TRACE] {
        let json = serde_json::json!({ "log": format!("{call}\n"), "stream": "stderr" });
        for text in [
            format!("0: {call}\n[rank1]: {call}\n"),
            format!("[1,0]<stderr>:{call}\r\n2026-01-02T03:04:05Z node-7 | {call}"),
            format!(
                "\x1b[36m(Worker pid=7)\x1b[0m {call}\x1b[32m [repeated 3x across cluster]\x1b[0m\n{call}\n"
            ),
            format!(
                "{}{call}\n#### | 5/10{call} 60%|###\n",
                " 50%|#####  | 5/10\r".repeat(60_000)
            ),
            format!("{call}{call}\n"),
            format!("#8 [2/3] RUN ./job\n#8 12.3 {call}\n#8 0.412 {call}\n#8 DONE 13.0s\n"),
            format!("[default0]:{call}[default1]:{call}\n"),
            format!("{json}\n{json}\n"),
            format!("pod-1 {json}\n{{\"jsonPayload\": {json}}}\n"),
            format!("[\n  {0},\n  {0}\n]\n", json["log"]),
            format!("- {{'loss': 1.2}}\n- item\n  {call}\n# {call}\n\u{feff}{call}\n"),
        ] {
            assert_eq!(counts(&text), (vec![(8, 2)], 0), "{:.400}", text);
        }
    }
}

#[test]
fn a_table_may_stand_behind_a_prefix_with_commas() {
    let tables = [
        &["GemmTunableOp_Half_TN,tn_8_4_2,Default,0.1"][..],
        &["N,N,8.0,4.0,1,2,1,0,8,2,8,f32_r,f32_r,f32_r,3.0"],
        &[
            "[0]:transA,transB,m,n,k,a_type,us",
            "    N,T,8,4,2,f16_r,1.5",
        ],
    ];
    for lines in tables {
        for prefix in [
            "[1,0]<stdout>:",
            "(Worker pid=7, ip=a) ",
            "03:04:05,123 - ",
            "  12\t",
        ] {
            let text = String::from_iter(lines.iter().flat_map(|line| [prefix, line, "\n"]));
            assert_eq!(counts(&text), (vec![(8, 1)], 0), "{text}");
        }
    }
}

#[test]
fn a_script_is_not_taken_for_a_torn_log() {
    let script = "hipblaslt-bench --splitk [1,2] -m 3 2>&1 | tee -a out\n\
        rocblas-bench -f gemm -m 4 --lda 9 --ldc 9\nrocblas-bench -f gemm -m 5";
    assert_eq!(counts(script), (vec![(3, 1), (4, 1), (5, 1)], 0));
}

#[test]
fn gzip_is_read_as_far_as_it_goes() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    packer
        .write_all(format!("{LINE}\n").repeat(9000).as_bytes())
        .unwrap();
    let packed = packer.finish().unwrap();
    assert_eq!(counts(packed.repeat(2)), (vec![(8, 18_000)], 0));
    let (read, unused) = counts(&packed[..packed.len() / 2]);
    assert!((1..4500).contains(&read[0].1), "{read:?}");
    assert_eq!(unused, 1);
    let padding = vec![0; 200_000];
    assert_eq!(
        counts([&packed[..], &padding, &packed, &padding].concat()),
        (vec![(8, 18_000)], 0)
    );
    assert_eq!(
        counts([&packed[..], b"the job was ended at this point"].concat()),
        (vec![(8, 9000)], 1)
    );
}

#[test]
fn a_line_that_an_engine_has_cut_is_joined() {
    let record = |stream: &str, log: &str| {
        format!("{}\n", serde_json::json!({ "log": log, "stream": stream }))
    };
    for cut in 1..LINE.len() {
        let (start, end) = LINE.split_at(cut);
        let time = "2026-01-02T03:04:05.6Z";
        for text in [
            record("stderr", start)
                + &record("stdout", "step 1\n")
                + &record("stderr", &format!("{end}\n")),
            format!("{time} stderr P {start}\n{time} stdout F step 1\n{time} stderr F {end}\n"),
        ] {
            assert_eq!(problems(&text), problems(LINE), "{text}");
        }
    }
    // A collector drops every line end.
    for calls in [2, 200] {
        let text = (record("stderr", LINE) + &record("stderr", "-1 steps are left")).repeat(calls);
        assert_eq!(counts(text), (vec![(8, calls as u64)], 0));
    }
}

#[test]
fn a_jobs_arguments_are_no_problems_but_a_list_may_leave_sizes_out() {
    let arguments = "--beta 0.1\n--precision bf16\n-n 8 --gres=gpu:8\n-r requirements.txt\n-m torch.distributed.run\n";
    for text in [
        format!("{arguments}{LINE}\n"),
        format!("{ROCBLAS}\n{arguments}"),
        format!("{arguments}{ENTRY}\n"),
        format!("Arguments:\n{arguments}-m 8\n"),
    ] {
        assert_eq!(counts(&text), (vec![(8, 1)], 0), "{text}");
    }
    let list = "-m 3\n# any size\n\n-r bf16_r\n-m 4\n-r nothing\n";
    assert_eq!(counts(list), (vec![(3, 1), (128, 1), (4, 1)], 1));
}

#[test]
fn what_is_torn_or_wrong_is_counted_and_stops_nothing() {
    for broken in [
        "hipblaslt-bench --api_method c -m 40",
        "--ldb 2 --a_type f16_r",
        "0 --transA T --transB N",
        "hipblaslt-bench -m 12x",
        "hipblaslt-bench -m 1 096 -n 2",
        "hipblaslt-bench --yaml sizes.yaml",
        "- { function: matmul, M: 40",
        "- { M: 8, N: 4 }",
        "rocblas_sgemm,N,N,8,4",
        "./rocblas-bench -f gemm_ex3 -m 8",
        "./rocblas-bench -m 8",
        "N,T,8,4,1,2",
        "    --Solution index: 7",
        "GemmTunableOp_Quad_TN,tn_1_2_3,Default",
        "GemmTunableOp_Half_TN,tn_1_2",
        &"x".repeat(2 << 20),
    ] {
        let text = format!("{LINE}\n{broken}\n{LINE}\n");
        assert_eq!(counts(text), (vec![(8, 2)], 1), "{broken:.80}");
    }
    assert_eq!(
        counts(format!("./rocblas-bench -f gemm -m 4{ROCBLAS}")),
        (vec![(8, 1)], 1)
    );
}
