//! Archives, workbooks and NanoString's files.

use std::io::Read;

use calamine::{Data, Reader};

use super::*;
use crate::formats::packing;

fn tarred(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn bytes_of(name: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    stored(name).bytes().unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

fn digests_of(bytes: Vec<u8>) -> Result<std::collections::BTreeMap<String, String>> {
    try_sources(&[Source::from_bytes("download", bytes)], &[]).map(|imported| digests(&imported.study))
}

#[test]
fn archives_give_what_their_files_would_however_they_are_nested() {
    // Large enough to be packed again while it is held.
    let padded = format!("{MATRIX}{}", "# a comment\n".repeat(100_000));
    let long_name = format!("{}/m.tsv", "folder".repeat(30));
    let archive = tarred(&[
        (&long_name, padded.as_bytes()),
        ("./c.tsv.gz", &gzipped(CLINICAL.as_bytes())),
        ("._c.tsv", b"\0\x05"),
    ]);
    let clean = digests(&study(&[("m", MATRIX), ("c", CLINICAL)]));
    for bytes in [archive.clone(), gzipped(&archive), zipped(&[("all.tar.gz", &gzipped(&archive))])] {
        assert_eq!(digests_of(bytes).unwrap(), clean);
    }
    let workbook = bytes_of("study.xlsx");
    for bytes in [gzipped(&workbook), tarred(&[("study.xlsx", &workbook)])] {
        assert_eq!(digests_of(bytes).unwrap(), digests_of(workbook.clone()).unwrap());
    }
}

#[test]
fn a_cut_archive_or_workbook_is_refused() {
    let archive = tarred(&[("m.tsv", MATRIX.as_bytes()), ("c.tsv", CLINICAL.as_bytes())]);
    let (packed, workbook) = (gzipped(&archive), bytes_of("merged.xls"));
    for whole in [&archive[..2_049], &packed, &workbook[..workbook.len() - 512]] {
        for length in
            (0..whole.len()).step_by(whole.len().div_ceil(40)).chain([1_024].into_iter().filter(|&at| at < whole.len()))
        {
            assert!(digests_of(whole[..length].to_vec()).is_err(), "{length} of {}", whole.len());
        }
    }
}

#[test]
fn merged_cells_hidden_sheets_and_dates_are_alike_in_both_kinds_of_workbook() {
    for name in ["merged.xlsx", "merged.xls"] {
        let imported = try_sources(&[stored(name)], &[]).unwrap();
        let study = &imported.study;
        assert_eq!(
            (study.values.dim(), study.tumours().len(), value(study, "MYC", "S2")),
            ((3, 4), 2, -0.07),
            "{name}"
        );
        assert_eq!((cell(study, "site", "S2"), cell(study, "seen", "S1")), (Some("Zürich 北"), Some("2020-02-01")));
        assert_has(&review(&imported), "old is set aside. Its workbook hides it.");
        let swapped = try_sources(&[stored(name)], &[("kind", "old=clinical,patients=not-used")]).unwrap();
        assert_eq!(cell(&swapped.study, "age", "S1"), Some("61"));
    }
}

#[test]
fn a_sheet_whose_stated_size_runs_backwards_is_read_by_its_cells() {
    use std::io::{Cursor, Write};

    let mut whole = zip::ZipArchive::new(Cursor::new(bytes_of("merged.xlsx"))).unwrap();
    let (mut changed, mut count) = (zip::ZipWriter::new(Cursor::new(Vec::new())), 0);
    for index in 0..whole.len() {
        let part = whole.by_index(index).unwrap();
        changed.start_file(part.name(), zip::write::SimpleFileOptions::default()).unwrap();
        let text = std::io::read_to_string(part).unwrap();
        count += text.matches("<dimension ref=\"A1:").count();
        changed.write_all(text.replace("<dimension ref=\"A1:", "<dimension ref=\"Z99:").as_bytes()).unwrap();
    }
    assert!(count > 0);
    let changed = changed.finish().unwrap().into_inner();
    assert_eq!(digests_of(changed).unwrap(), digests_of(bytes_of("merged.xlsx")).unwrap());
}

#[test]
fn xls_cells_equal_calamine_s() {
    let mut workbook = calamine::Xls::new(std::io::Cursor::new(bytes_of("texts.xls"))).unwrap();
    let range = workbook.worksheet_range_at(0).unwrap().unwrap();
    let expected: String =
        range.rows().map(|row| row.iter().map(Data::to_string).collect::<Vec<_>>().join("\t") + "\n").collect();
    let sheet = packing::only_part(&stored("texts.xls")).unwrap();
    assert_eq!(std::io::read_to_string(sheet.text().unwrap()).unwrap(), expected);
}

fn rcc(id: &str, rows: &str) -> String {
    format!(
        "<Header>\r\nFileVersion,1.7\r\n</Header>\r\n\r\n<Sample_Attributes>\r\nID,{id}\r\n</Sample_Attributes>\r\n<Lane_Attributes>\r\nID,9\r\n\
         </Lane_Attributes>\r\n<Code_Summary>\r\nCodeClass,Name,Accession,Count\r\nPositive,POS_A(128),E1,9000\r\n{rows}</Code_Summary>\r\n"
    )
}

#[test]
fn an_rcc_sample_goes_by_its_id_or_its_file_and_a_plexset_has_several() {
    let (raw, lane) = (&[("transform", "none")], |id, count: u32| {
        rcc(id, &format!("Endogenous,TP53,NM_1,{count}\nHousekeeping,ACTB,NM_2,500\n"))
    });
    let files = [("run_01.RCC", &*lane("A", 100)), ("run_02.RCC", &lane("B", 200))];
    assert_eq!(value(&read(&files, raw).study, "TP53", "B"), 200.0);
    let listed = read(&[files[0], files[1], ("c", "file,age\nrun_01.RCC,50\nrun_02.RCC,60\n")], raw).study;
    assert_eq!((listed.genes.len(), cell(&listed, "age", "run_02")), (2, Some("60")));
    let plex = rcc(
        "",
        "Endogenous1s,TP53,NM_1,100\nEndogenous2s,TP53,NM_1,200\nHousekeeping1s,ACTB,NM_2,5\nHousekeeping2s,ACTB,NM_2,6\n",
    );
    assert_eq!(value(&read(&[("lane.RCC", &plex)], raw).study, "TP53", "lane_2"), 200.0);
    assert_has(&refusal(&[("a.RCC", &files[0].1.replace("</Code_Summary>", ""))], &[]), "RCC file that ends before");
}
