//! Answers one command a line, each a word and some numbers, with one line of numbers.
use toroscope_peers::{Parameters, Peer};

fn answer(peer: &mut Peer, command: &str, numbers: &[u64]) -> Vec<u64> {
    match command {
        "look_up" => vec![peer.look_up(numbers[0], numbers[1] as usize)],
        "small_key" => peer
            .small_key
            .as_ref()
            .iter()
            .map(|&bit| bit.into())
            .collect(),
        "big_key" => peer.big_key.as_ref().to_vec(),
        "encrypt" => peer.encrypt(numbers[0]).into_container(),
        "decrypt" => vec![peer.decrypt(numbers)],
        _ => panic!("unknown command {command}"),
    }
}

fn main() {
    let mut peer = None;
    for line in std::io::stdin().lines() {
        let line = line.expect("a line");
        let mut fields = line.split_whitespace();
        let command = fields.next().expect("a command");
        let numbers: Vec<u64> = fields
            .map(|field| field.parse().expect("a number"))
            .collect();
        let reply = if command == "prepare" {
            let list: Vec<usize> = numbers.iter().map(|&number| number as usize).collect();
            peer = Some(Peer::new(Parameters::from_list(&list)));
            vec![0]
        } else {
            answer(peer.as_mut().expect("keys"), command, &numbers)
        };
        println!(
            "{}",
            reply
                .iter()
                .map(u64::to_string)
                .collect::<Vec<_>>()
                .join(" ")
        );
    }
}
