//! Computed columns that read dates and levels.

use crate::it::designs::try_open;

fn derived(file: &str, definition: &str) -> Result<Vec<f64>, String> {
    let study = try_open(file, &format!("derive=new={definition} columns=new independent"))
        .map_err(|it| format!("{it:#}"))?;
    let column = study.table().unwrap().find("new").unwrap().clone();
    Ok((0..column.rows())
        .filter(|&row| !column.is_missing(row))
        .map(|row| column.number(row))
        .collect())
}

fn file(dates: [&str; 3]) -> String {
    format!(
        "start,end,g\n2020-02-01,{},a\n2019-12-31,{},b\n2020-01-01,NA,a\n2000-01-01,{},b\n",
        dates[0], dates[1], dates[2]
    )
}

/// 2020 and 2000 are leap years.
#[test]
fn dates_differ_by_days_however_they_are_written() {
    for dates in [
        ["2020-03-01", "2020-12-31", "2001-01-02"],
        ["1/3/2020", "31/12/2020", "2/1/2001"],
        ["03/01/2020", "12/31/2020", "01/02/2001"],
        ["01.03.2020", "31.12.2020", "02.01.2001"],
        ["01mar2020", "31dec2020", "02jan2001"],
        ["1 March 2020", "31 December 2020", "2 January 2001"],
        ["\"Mar 1, 2020\"", "\"Dec 31, 2020\"", "\"Jan 2, 2001\""],
    ] {
        assert_eq!(derived(&file(dates), "end-start"), Ok(vec![29.0, 366.0, 367.0]), "{dates:?}");
    }
    let timed = file(["2020-03-01 12:00:00", "2020-12-31T06:00", "2001-01-02"]);
    assert_eq!(derived(&timed, "as.numeric(end-start)"), Ok(vec![29.5, 366.25, 367.0]));
    assert_eq!(
        derived(&timed, "year(start)+(start>='2020-01-01')"),
        Ok(vec![2021.0, 2019.0, 2021.0, 2000.0])
    );
    assert_eq!(derived(&timed, "ifelse(g=='b',5,0)"), Ok(vec![0.0, 5.0, 0.0, 5.0]));
}

#[test]
fn dates_that_could_be_read_two_ways_need_their_format() {
    let (either, short) = (
        file(["01/03/2020", "02/12/2020", "02/01/2001"]),
        file(["01/03/20", "31/12/20", "02/01/01"]),
    );
    assert_eq!(derived(&either, "as.Date(end,'%d/%m/%Y')-start"), Ok(vec![29.0, 337.0, 367.0]));
    assert_eq!(
        derived(&short, "as.Date(end,format='%d/%m/%y')-start"),
        Ok(vec![29.0, 366.0, 367.0])
    );
    let impossible = file(["2020-03-01", "2021-02-29", "2001-01-02"]);
    insta::assert_snapshot!(
        [either, short, impossible].map(|it| derived(&it, "end-start").unwrap_err()).join("\n")
    );
}
