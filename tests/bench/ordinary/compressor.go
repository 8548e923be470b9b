// Packs data with LZW and then a Huffman code, and unpacks it again.
package main

import (
	"fmt"
	"slices"
)

var seed int32 = 41

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

const maxCodes = 4096

type Node struct {
	weight, symbol int32
	zero, one      *Node
}

func makeData(size int) []int32 {
	var phrases [][]int32
	for range 200 {
		var phrase []int32
		for range 2 + random(9) {
			phrase = append(phrase, int32(97+random(26)))
		}
		phrases = append(phrases, phrase)
	}
	var data []int32
	for len(data) < size {
		data = append(data, phrases[random(1+random(200))]...)
	}
	return data
}

func toCodes(data []int32) []int32 {
	table := map[int32]int32{}
	var codes []int32
	current := data[0]
	for _, next := range data[1:] {
		key := current*256 + next
		if longer, ok := table[key]; ok {
			current = longer
			continue
		}
		codes = append(codes, current)
		if code := 256 + len(table); code < maxCodes {
			table[key] = int32(code)
		}
		current = next
	}
	return append(codes, current)
}

func fromCodes(codes []int32) []int32 {
	var table [][]int32
	for value := range int32(256) {
		table = append(table, []int32{value})
	}
	previous := table[codes[0]]
	data := slices.Clone(previous)
	for _, code := range codes[1:] {
		var entry []int32
		if int(code) < len(table) {
			entry = table[code]
		} else {
			entry = slices.Concat(previous, previous[:1])
		}
		data = append(data, entry...)
		if len(table) < maxCodes {
			table = append(table, slices.Concat(previous, entry[:1]))
		}
		previous = entry
	}
	return data
}

func buildTree(codes []int32) *Node {
	var nodes []*Node
	for symbol := range int32(maxCodes) {
		nodes = append(nodes, &Node{weight: 1, symbol: symbol})
	}
	for _, code := range codes {
		nodes[code].weight++
	}
	slices.SortStableFunc(nodes, func(a, b *Node) int { return int(b.weight - a.weight) })
	for len(nodes) > 1 {
		at := len(nodes) - 2
		parent := &Node{nodes[at].weight + nodes[at+1].weight, -1, nodes[at+1], nodes[at]}
		nodes = nodes[:at]
		for at > 0 && nodes[at-1].weight < parent.weight {
			at--
		}
		nodes = slices.Insert(nodes, at, parent)
	}
	return nodes[0]
}

type Word struct{ bits, length int32 }

func assign(node *Node, word Word, words map[int32]Word) {
	if node.symbol >= 0 {
		words[node.symbol] = word
		return
	}
	assign(node.zero, Word{word.bits, word.length + 1}, words)
	assign(node.one, Word{word.bits | 1<<word.length, word.length + 1}, words)
}

func toBytes(codes []int32, tree *Node) []byte {
	words := map[int32]Word{}
	assign(tree, Word{}, words)
	var bytes []byte
	var pending int64
	var count int32
	for _, code := range codes {
		word := words[code]
		pending |= int64(word.bits) << count
		for count += word.length; count >= 8; count -= 8 {
			bytes = append(bytes, byte(pending))
			pending >>= 8
		}
	}
	return append(bytes, byte(pending))
}

func fromBytes(bytes []byte, tree *Node, count int) []int32 {
	var codes []int32
	for at := 0; len(codes) < count; {
		node := tree
		for ; node.symbol < 0; at++ {
			if bytes[at>>3]>>(at&7)&1 == 0 {
				node = node.zero
			} else {
				node = node.one
			}
		}
		codes = append(codes, node.symbol)
	}
	return codes
}

func main() {
	for range 8 {
		data := makeData(1500000)
		codes := toCodes(data)
		tree := buildTree(codes)
		bytes := toBytes(codes, tree)
		restored := fromCodes(fromBytes(bytes, tree, len(codes)))
		fmt.Println(len(codes), len(bytes), slices.Equal(restored, data))
	}
}
