// Plays games of connect four, searching a few moves ahead with alpha-beta pruning.
package main

import (
	"fmt"
)

var seed int32 = 71

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

const columns, rows, win = 7, 6, 10000

var order = []int{3, 2, 4, 1, 5, 0, 6}

type Board struct {
	cells   [columns * rows]int
	heights [columns]int
	moves   int
}

func (b *Board) player() int { return 1 + b.moves%2 }

func (b *Board) drop(column int) {
	b.cells[column*rows+b.heights[column]] = b.player()
	b.heights[column]++
	b.moves++
}

func (b *Board) undo(column int) {
	b.moves--
	b.heights[column]--
	b.cells[column*rows+b.heights[column]] = 0
}

func (b *Board) run(column, across, up int) int {
	x, y, length := column+across, b.heights[column]+up, 0
	for x >= 0 && x < columns && y >= 0 && y < rows && b.cells[x*rows+y] == b.player() {
		length++
		x += across
		y += up
	}
	return length
}

// The longest line that a piece in this column would be part of.
func (b *Board) longest(column int) int {
	best := b.run(column, 0, -1)
	for up := -1; up <= 1; up++ {
		best = max(best, b.run(column, 1, up)+b.run(column, -1, -up))
	}
	return best + 1
}

var visited int

func search(board *Board, depth, least, most int) (int, int) {
	visited++
	best, choice := -2*win, -1
	for _, column := range order {
		if board.heights[column] == rows {
			continue
		}
		length := board.longest(column)
		if length >= 4 {
			return win + depth, column
		}
		value := length * length
		if depth > 0 {
			board.drop(column)
			reply, _ := search(board, depth-1, value-most, value-least)
			board.undo(column)
			value -= reply
		}
		if value > best {
			best, choice = value, column
		}
		least = max(least, best)
		if least >= most {
			break
		}
	}
	if choice < 0 {
		return 0, choice
	}
	return best, choice
}

func main() {
	var results [3]int
	for range 40 {
		board := &Board{}
		for range 4 {
			board.drop(random(columns))
		}
		winner := 0
		for winner == 0 && board.moves < columns*rows {
			_, column := search(board, 7, -2*win, 2*win)
			if board.longest(column) >= 4 {
				winner = board.player()
			}
			board.drop(column)
		}
		results[winner]++
	}
	fmt.Println(results[0], results[1], results[2], visited)
}
