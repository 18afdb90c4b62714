//! What calamine does not report, from the XML inside a workbook.

use std::io::{BufReader, Cursor};

use anyhow::Result;
use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;
use zip::result::ZipError;

/// Whether an .xlsx file asks to be calculated when it is opened, as files from scripts do.
pub(super) fn awaits_calculation(bytes: &[u8]) -> Result<bool> {
    let mut awaits = false;
    each_element(bytes, "xl/workbook.xml", |element| {
        if element.local_name().as_ref() == "calcPr" {
            awaits = matches!(attribute(element, "fullCalcOnLoad").as_deref(), Some("1" | "true"));
        }
    })?;
    Ok(awaits)
}

/// The cells of an .ods sheet that are merged down several rows.
pub(super) fn merged_in_ods(bytes: &[u8], sheet: &str) -> Result<Vec<Dimensions>> {
    let mut merged = Vec::new();
    let (mut is_wanted, mut row, mut next_row, mut column) = (false, 0_u32, 0_u32, 0_u32);
    each_element(bytes, "content.xml", |element| {
        let count = |name| attribute(element, name).and_then(|it| it.parse().ok()).unwrap_or(1_u32);
        match element.name().as_ref() {
            "table:table" => {
                is_wanted = attribute(element, "table:name").as_deref() == Some(sheet);
                next_row = 0;
            }
            "table:table-row" if is_wanted => {
                (row, column) = (next_row, 0);
                next_row = row.saturating_add(count("table:number-rows-repeated"));
            }
            "table:table-cell" | "table:covered-table-cell" if is_wanted => {
                if let rows @ 2.. = count("table:number-rows-spanned") {
                    let end = (row.saturating_add(rows - 1), column);
                    merged.push(Dimensions { start: (row, column), end });
                }
                column = column.saturating_add(count("table:number-columns-repeated"));
            }
            _ => {}
        }
    })?;
    Ok(merged)
}

/// A part that the archive lacks has no elements.
fn each_element(bytes: &[u8], part: &str, mut visit: impl FnMut(&BytesStart)) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    let part = match archive.by_name(part) {
        Err(ZipError::FileNotFound) => return Ok(()),
        part => part?,
    };
    let (mut reader, mut buffer) =
        (quick_xml::Reader::from_reader(BufReader::new(part)), Vec::new());
    loop {
        match reader.read_event_into(&mut buffer)? {
            Event::Start(element) | Event::Empty(element) => visit(&element),
            Event::Eof => return Ok(()),
            _ => {}
        }
        buffer.clear();
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let value = element.try_get_attribute(name).ok()??.value;
    Some(quick_xml::escape::unescape(&value).ok()?.into_owned())
}
