//! The report for a spreadsheet: one record for each problem on each back end.

use gemmsmith_gemm::bench::Verdict;

use super::report::Report;
use super::timing::average_name;

pub fn render(report: &Report) -> String {
    let average = average_name(report.average);
    let records = report.cells().map(|(row, number, column)| {
        // Names of mixed types hold commas, and never quotes.
        let name = if row.name.contains(',') {
            format!("\"{}\"", row.name)
        } else {
            row.name.clone()
        };
        let rest = match (report.figures(row, number), &row.verdicts[number]) {
            (Some(figures), _) => format!(
                "ok,{average},{:.1},{:.4},{},{:.3},{:.3},{}",
                figures.seconds * 1e9,
                figures.samples.spread(),
                figures.samples.sorted().len(),
                figures.gflops,
                figures.gigabytes_per_second,
                figures
                    .ratio
                    .map_or_else(String::new, |ratio| format!("{ratio:.4}")),
            ),
            (None, Verdict::Skipped(_)) => "skipped,,,,,,,".to_owned(),
            (None, _) => "wrong,,,,,,,".to_owned(),
        };
        format!("{name},{},{rest}\n", column.name)
    });
    let header = "name,backend,status,average,time_ns,spread,samples,gflops,gb_per_s,ratio\n";
    [header.to_owned()].into_iter().chain(records).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_a_comma_stays_one_field() {
        let csv = render(&Report::example(&[("BM<a,b>", [1.0, 2.0])]));
        assert_eq!(
            csv.lines().last(),
            Some("\"BM<a,b>\",peer,ok,median,2000000.0,0.0100,3,500.000,0.500,2.0000")
        );
    }
}
