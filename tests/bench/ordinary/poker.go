// Deals hands of five cards to four players, and counts what kind of hand wins.
package main

import (
	"fmt"
	"slices"
)

var seed int32 = 53

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

type Card struct{ rank, suit int }
type Score struct {
	kind  int
	ranks []int
}

var kinds = []string{
	"high card", "pair", "two pairs", "three", "straight", "flush", "full house", "four", "straight flush",
}

func shuffle(deck []Card) {
	for i := 0; i < 20; i++ {
		other := i + random(len(deck)-i)
		deck[i], deck[other] = deck[other], deck[i]
	}
}

func score(hand []Card) Score {
	var counts [13]int
	var ranks []int
	isFlush := true
	for _, card := range hand {
		if counts[card.rank] == 0 {
			ranks = append(ranks, card.rank)
		}
		counts[card.rank]++
		isFlush = isFlush && card.suit == hand[0].suit
	}
	slices.SortFunc(ranks, func(a, b int) int {
		if counts[a] != counts[b] {
			return counts[b] - counts[a]
		}
		return b - a
	})
	isStraight := len(ranks) == 5 && ranks[0]-ranks[4] == 4
	most, second := counts[ranks[0]], counts[ranks[1]]
	kind := 0
	switch {
	case isStraight && isFlush:
		kind = 8
	case isStraight:
		kind = 4
	case isFlush:
		kind = 5
	case most == 4:
		kind = 7
	case most == 3 && second == 2:
		kind = 6
	case most == 3:
		kind = 3
	case most == 2 && second == 2:
		kind = 2
	case most == 2:
		kind = 1
	}
	return Score{kind, ranks}
}

func beats(a, b Score) bool {
	if a.kind != b.kind {
		return a.kind > b.kind
	}
	return slices.Compare(a.ranks, b.ranks) > 0
}

func main() {
	var deck []Card
	for i := 0; i < 52; i++ {
		deck = append(deck, Card{i % 13, i / 13})
	}
	wins := map[string]int{}
	var seats [4]int
	for deal := 0; deal < 600000; deal++ {
		shuffle(deck)
		winner, best := 0, score(deck[:5])
		for seat := 1; seat <= 3; seat++ {
			if scored := score(deck[5*seat : 5*seat+5]); beats(scored, best) {
				winner, best = seat, scored
			}
		}
		wins[kinds[best.kind]]++
		seats[winner]++
	}
	for _, kind := range kinds {
		fmt.Println(kind, wins[kind])
	}
	fmt.Println(seats[0], seats[3])
}
