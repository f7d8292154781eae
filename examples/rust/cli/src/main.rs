fn heading(number: u8) -> String {
    format!("Chapter {}", roman::numeral(number))
}

fn main() {
    for number in 1..=12 {
        println!("{}", heading(number));
    }
}

#[test]
fn names_the_chapter() {
    assert_eq!(heading(9), "Chapter IX");
}
