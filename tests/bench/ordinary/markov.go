// Learns which word follows each pair in a text, writes a new text, and wraps its lines.
package main

import (
	"fmt"
	"strings"
)

var seed int32 = 37

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

var syllables = []string{"ka", "lo", "mi", "ren", "su", "tor", "va", "wen", "shi", "pa", "dun", "el"}

func makeText(count int) string {
	var vocabulary, words []string
	for range 3000 {
		word := ""
		for range 1 + random(4) {
			word += syllables[random(len(syllables))]
		}
		vocabulary = append(vocabulary, word)
	}
	for range count {
		word := vocabulary[random(1+random(1+random(1+random(3000))))]
		if random(12) == 0 {
			word += "."
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func learn(words []string) map[string][]string {
	followers := map[string][]string{}
	for i := 2; i < len(words); i++ {
		key := words[i-2] + " " + words[i-1]
		followers[key] = append(followers[key], words[i])
	}
	return followers
}

func write(followers map[string][]string, words []string, count int) []string {
	var written []string
	first, second := words[0], words[1]
	for len(written) < count {
		choices, ok := followers[first+" "+second]
		if !ok {
			choices = words
		}
		next := choices[random(len(choices))]
		if strings.HasSuffix(second, ".") {
			written = append(written, strings.ToUpper(next[:1])+next[1:])
		} else {
			written = append(written, next)
		}
		first, second = second, next
	}
	return written
}

func wrap(words []string, width int) []string {
	var lines, line []string
	used := 0
	for _, word := range words {
		if used+len(word) > width {
			lines = append(lines, strings.Join(line, " "))
			line = line[:0]
			used = 0
		}
		line = append(line, word)
		used += len(word) + 1
	}
	return append(lines, strings.Join(line, " "))
}

func main() {
	words := strings.Split(makeText(700000), " ")
	followers := learn(words)
	lines := wrap(write(followers, words, 1000000), 72)
	ends := 0
	for _, line := range lines {
		if strings.HasSuffix(line, ".") {
			ends++
		}
	}
	fmt.Println(len(followers), len(lines), ends)
	fmt.Println(lines[len(lines)-1])
}
