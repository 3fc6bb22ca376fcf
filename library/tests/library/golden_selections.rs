//! The selector against the answers of upstream's C++ runtime.

use std::fs;

use gemmsmith_library::select::{Device, Query, Selector};
use gemmsmith_library::wire::DataType;
use gemmsmith_tests::{files_below, test_data};

fn query(columns: &[&str]) -> Query {
    let data_type = |column: usize| {
        let mut all = DataType::ALL.iter().copied();
        all.find(|each| each.name() == columns[column]).unwrap()
    };
    let [m, n, k, batch] = [10, 11, 12, 13].map(|column| columns[column].parse().unwrap());
    let mut query = Query::new([m, n, k], data_type(8), data_type(7), data_type(9));
    query.types = [4, 5, 6, 7].map(data_type);
    (query.trans_a, query.trans_b) = (columns[2] == "T", columns[3] == "T");
    query.batch = batch;
    query
}

#[test]
fn every_recorded_answer_is_given() {
    let Some(data) = test_data() else { return };
    let mut tables = files_below(&data.join("golden"));
    tables.retain(|file| file.ends_with("selections.tsv"));
    let (mut asked, mut wrong) = (0, Vec::new());
    for table in tables {
        let text = fs::read_to_string(&table).unwrap();
        let rows: Vec<Vec<_>> = text
            .lines()
            .skip(1)
            .map(|line| line.split('\t').collect())
            .collect();
        let master = format!("expected/TensileLibrary_lazy_{}.dat", rows[0][0]);
        let selector = Selector::open(&table.with_file_name(master)).unwrap();
        for columns in rows {
            let (device, query) = (
                Device::new(columns[0], columns[1].parse().unwrap()),
                query(&columns),
            );
            let best = selector.best(&device, &query).unwrap();
            let top = selector.top(&device, &query, 3).unwrap();
            let top: Vec<_> = top.iter().map(|each| each.index.to_string()).collect();
            let answer = best.map_or("-1 -1 - -".to_owned(), |best| {
                let written = best.library_logic_index.unwrap();
                format!("{} {written} {} {}", best.index, top.join(","), best.name)
            });
            asked += 1;
            if answer != columns[15..].join(" ") || top.is_empty() != best.is_none() {
                wrong.push(format!("{:?}: {answer:.30}", &columns[..18]));
            }
        }
    }
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{:.6000}",
        wrong.len(),
        wrong.join("\n")
    );
    assert_eq!(asked, 1600);
}
