//! Calendar dates as people write them.

pub const MONTHS: [&str; 12] = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
/// A spreadsheet's number for 1 January 1970.
const SPREADSHEET_1970: i32 = 25_569;

/// How to read `01/02/2020`.
#[derive(Clone, Copy, PartialEq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// The days from 1 January 1970 to a date such as `2020-02-01`, `1 Feb 2020`, `Feb 1, 2020` or `1.2.20`, with any
/// time of day after it. A bare number is `20200201`, or a spreadsheet's day number.
pub fn day_number(cell: &str, order: DateOrder) -> Option<i32> {
    if let Ok(number) = cell.parse::<f64>() {
        let whole = number as i32;
        return match whole {
            10_000..70_000 => Some(whole - SPREADSHEET_1970),
            19_000_000..22_000_000 => days_to(whole / 10_000, whole / 100 % 100, whole % 100),
            _ => None,
        };
    }
    let mut parts = cell.split(['-', '/', '.', ' ', ',', '年', '月', '日']).filter(|part| !part.is_empty());
    let [first, second, third] = [parts.next()?, parts.next()?, parts.next()?];
    if parts.next().is_some_and(|time| !time.contains(':')) {
        return None;
    }
    let third = third.split('T').next()?;
    let number = |part: &str| part.parse::<u16>().ok().map(i32::from);
    let month = |part: &str| {
        let start = part.get(..3).filter(|_| part.len() <= 9)?;
        (1..).zip(MONTHS).find(|(_, name)| name.eq_ignore_ascii_case(start)).map(|(month, _)| month)
    };
    // Two digits run from 1950 to 2049.
    let year = |part: &str| match (part.len(), number(part)?) {
        (2, year @ ..50) => Some(2000 + year),
        (2, year) => Some(1900 + year),
        (4, year) => Some(year),
        _ => None,
    };
    match (month(first), month(second), order) {
        _ if first.len() == 4 && month(first).is_none() => {
            days_to(year(first)?, month(second).or(number(second))?, number(third)?)
        }
        (Some(month), ..) => days_to(year(third)?, month, number(second)?),
        (_, Some(month), _) => days_to(year(third)?, month, number(first)?),
        (.., DateOrder::DayFirst) => days_to(year(third)?, number(second)?, number(first)?),
        (.., DateOrder::MonthFirst) => days_to(year(third)?, number(first)?, number(second)?),
    }
}

fn days_to(year: i32, month: i32, day: i32) -> Option<i32> {
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let lengths = [31, if is_leap { 29 } else { 28 }, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let earlier_months = lengths.get(..usize::try_from(month - 1).ok()?)?;
    if !(1..=*lengths.get(earlier_months.len())?).contains(&day) || !(1850..2200).contains(&year) {
        return None;
    }
    let leap_days_before = |year: i32| (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
    let in_years = 365 * (year - 1970) + leap_days_before(year) - leap_days_before(1970);
    Some(in_years + earlier_months.iter().sum::<i32>() + day - 1)
}
