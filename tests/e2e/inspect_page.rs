//! `inspect --html`. The maps are read back from their strokes.

use std::collections::BTreeMap;

use gemmsmith_tests::Sandbox;

use crate::fixtures::{LOGIC, edited};
use crate::sandbox;

const MASTER: &str = "out/TensileLibrary_lazy_gfx942.dat";

fn page(sandbox: &Sandbox, rest: &str) -> String {
    sandbox
        .run(&format!("inspect {rest} --html page.html"))
        .exits(0);
    sandbox.read("page.html")
}

fn built() -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", LOGIC);
    sandbox
        .run("codegen logic --out out --runtime 2024-10")
        .exits(0);
    sandbox
}

fn between<'t>(text: &'t str, start: &str, end: &str) -> Vec<&'t str> {
    let pieces = text.split(start).skip(1);
    pieces.map(|rest| rest.split(end).next().unwrap()).collect()
}

/// For each M and N of the first map at this K, the titles of all that is drawn there.
fn cells(page: &str, k: u64) -> BTreeMap<[u64; 2], Vec<&str>> {
    let figure = between(page, &format!("<b>K {k}</b>"), "</figure>")[0];
    let axes = between(figure, "<pre>", "</pre>");
    let [ns, ms] =
        [0, 1].map(|axis| Vec::from_iter(axes[axis].lines().map(|size| size.parse().unwrap())));
    let mut cells: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in between(figure, " d=M", "</title>") {
        let (strokes, title) = path.split_once("><title>").unwrap();
        for stroke in strokes.split('M') {
            let numbers: Vec<usize> = stroke
                .split([',', 'h'])
                .map(|each| each.parse().unwrap())
                .collect();
            for &m in &ms[numbers[0]..][..numbers[2]] {
                cells.entry([m, ns[numbers[1]]]).or_default().push(title);
            }
        }
    }
    for ring in between(figure, "<circle", "</title>") {
        let [x, y] = [("cx=", "."), ("cy=", " ")]
            .map(|(start, end)| between(ring, start, end)[0].parse::<usize>().unwrap());
        cells
            .entry([ms[x], ns[y]])
            .or_default()
            .push(ring.rsplit('>').next().unwrap());
    }
    cells
}

#[test]
fn a_cell_has_its_tile_and_its_distance() {
    let sandbox = built();
    for source in ["logic/a.yaml", MASTER, "out"] {
        let page = page(&sandbox, source);
        let cells = cells(&page, 256);
        assert_eq!(cells.len(), 17 * 17);
        assert_eq!(
            cells[&[128, 128]],
            ["#0 64x64x32", "tuned size", "tuned size"]
        );
        assert_eq!(cells[&[32, 128]], ["#0 64x64x32", "2 to 8 times"]);
        assert_eq!(cells[&[4096, 4096]], ["#1 128x128x64", "8 to 64 times"]);
        assert_eq!(cells[&[4096, 1]], ["#1 128x128x64", "64 times or more"]);
        assert!(
            page.contains("<ul class=tile><li class=t64x64>64x64<li class=t128x128>128x128</ul>")
        );
        assert!(
            page.contains("<a href=\"#m0\">tuned</a>")
                && page.contains("<h3 id=\"m0\">TN f16</h3>")
        );
        assert!(!page.contains("http") && !page.contains("<script"));
    }
}

#[test]
fn sizes_that_no_table_answers_are_told_apart() {
    let sandbox = sandbox();
    let exact = edited(LOGIC, "GridBased", "Equality");
    let picky = exact.replace(
        "    StoreVectorWidth",
        "    AssertFree0ElementMultiple: 2\n    StoreVectorWidth",
    );
    let page = page(sandbox.write("<i>.yaml", picky), "<i>.yaml");
    let cells = cells(&page, 256);
    assert_eq!(cells[&[64, 64]][1], "scan or fallback");
    assert_eq!(cells[&[1, 64]], ["no solution"]);
    assert!(page.contains("271 of 289 by a scan, 17 of 289 unserved"));
    assert!(page.contains("<h1>&lt;i&gt;.yaml</h1>") && !page.contains("<i>"));
}

#[test]
fn k_ascends_and_flags_choose_it_and_the_gpu() {
    let sandbox = built();
    let usual = page(&sandbox, MASTER);
    assert_eq!(between(&usual, "<b>K ", "<"), ["256", "4096"]);
    assert!(usual.contains("gfx942 with 304 CUs") && usual.contains("id=tile checked"));
    let chosen = page(
        &sandbox,
        "out -k 900,70 --batch_count 4 --cus 38 --colour distance",
    );
    assert_eq!(
        between(&chosen, "<b>K ", "</figc"),
        ["70</b>, batch 4", "900</b>, batch 4"]
    );
    assert!(chosen.contains("gfx942 with 38 CUs") && chosen.contains("id=distance checked"));
    let other = sandbox.run(&format!("inspect {MASTER} --html page.html --gpu MI210"));
    other.exits(2).says("this is for gfx942, not for gfx90a");
    sandbox.run("inspect out --html page.html -k 0").exits(2);
}

#[test]
fn a_users_problems_are_listed_and_ringed() {
    let sandbox = built();
    let call = |sizes: &str| format!("hipblaslt-bench {sizes} --transA T -r f16_r\n");
    let log = call("-m 100 -n 3 -k 77").repeat(3)
        + &call("-m 70000 -n 4096 -k 77")
        + "hipblaslt-bench -r f64_r\n";
    let page = page(sandbox.write("log", log), "out --problems log");
    let cells = cells(&page, 77);
    assert_eq!(
        cells[&[100, 3]],
        [
            "#0 64x64x32",
            "8 to 64 times",
            "100x3x77 TN f16_r f16_r -&gt; f16_r: 3 calls"
        ]
    );
    assert_eq!(cells[&[70000, 4096]].len(), 3);
    assert_eq!(page.matches("<circle").count(), 3);
    assert!(page.contains("42.7 times off 128x128x256") && page.contains("<td>no solution"));
    sandbox.write("log.html", "<html>\n");
    let onto_input = sandbox.run("inspect out --problems log.html --html log.html");
    onto_input.exits(2).says("an input");
}

#[test]
fn what_has_no_room_is_counted() {
    let sandbox = built();
    let calls =
        (1..=310).map(|k| format!("hipblaslt-bench -m 8 -n 8 -k {k} --transA T -r f16_r\n"));
    let page = page(
        sandbox.write("log", String::from_iter(calls)),
        "out --problems log",
    );
    assert!(page.contains("The table has no room for 10 more problems"));
    assert!(page.contains("The maps have no room for 274 more problems"));
    assert!(page.contains("<b>K 310</b>") && !page.contains("<b>K 1</b>"));
}
