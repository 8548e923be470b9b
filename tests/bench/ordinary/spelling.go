// Corrects each misspelt word to the commonest known one that is an edit away.
package main

import (
	"fmt"
)

var seed int32 = 83

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

const letters = "abcdefghijklmnopqrstuvwxyz"

var parts = []string{"pre", "con", "tra", "de", "li", "mo", "ven", "sta", "tion", "er", "al", "ing", "ous"}

func makeWord() string {
	word := ""
	for range 2 + random(4) {
		word += parts[random(len(parts))]
	}
	return word
}

func edits(word string) []string {
	var found []string
	for i := 0; i <= len(word); i++ {
		head, tail := word[:i], word[i:]
		if len(tail) > 0 {
			found = append(found, head+tail[1:])
		}
		if len(tail) > 1 {
			found = append(found, head+tail[1:2]+tail[:1]+tail[2:])
		}
		for j := range len(letters) {
			found = append(found, head+letters[j:j+1]+tail)
			if len(tail) > 0 {
				found = append(found, head+letters[j:j+1]+tail[1:])
			}
		}
	}
	return found
}

var counts = map[string]int{}

func correct(word string) string {
	if counts[word] > 0 {
		return word
	}
	best, most := word, 0
	for _, candidate := range edits(word) {
		if count := counts[candidate]; count > most {
			best, most = candidate, count
		}
	}
	return best
}

func main() {
	for range 100000 {
		counts[makeWord()]++
	}
	right, changed := 0, 0
	for range 25000 {
		meant := makeWord()
		at := random(len(meant))
		typed := meant[:at] + string(letters[random(26)]) + meant[at+1:]
		guess := correct(typed)
		if guess == meant {
			right++
		}
		if guess != typed {
			changed++
		}
	}
	fmt.Println(len(counts), right, changed)
}
