// Smooths random terrain, and finds the basins that its rain drains into.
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

const size = 400

type Place struct{ row, column int }

var steps = []Place{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}

func makeGrid(value func(row, column int) int) [][]int {
	grid := make([][]int, size)
	for row := range grid {
		grid[row] = make([]int, size)
		for column := range grid[row] {
			grid[row][column] = value(row, column)
		}
	}
	return grid
}

func isInside(row, column int) bool { return row >= 0 && row < size && column >= 0 && column < size }

func smooth(heights [][]int) [][]int {
	return makeGrid(func(row, column int) int {
		total, count := heights[row][column], 1
		for _, step := range steps {
			if isInside(row+step.row, column+step.column) {
				total += heights[row+step.row][column+step.column]
				count++
			}
		}
		return total / count
	})
}

func lowestNeighbour(heights [][]int, here Place) Place {
	lowest := here
	for _, step := range steps {
		row, column := here.row+step.row, here.column+step.column
		if isInside(row, column) && heights[row][column] < heights[lowest.row][lowest.column] {
			lowest = Place{row, column}
		}
	}
	return lowest
}

func basinSizes(heights [][]int) []int {
	basins := makeGrid(func(row, column int) int { return -1 })
	var sizes []int
	for row := 0; row < size; row++ {
		for column := 0; column < size; column++ {
			var path []Place
			here := Place{row, column}
			for basins[here.row][here.column] < 0 {
				path = append(path, here)
				next := lowestNeighbour(heights, here)
				if next == here {
					basins[here.row][here.column] = len(sizes)
					sizes = append(sizes, 0)
				}
				here = next
			}
			basin := basins[here.row][here.column]
			for _, place := range path {
				basins[place.row][place.column] = basin
			}
			sizes[basin] += len(path)
		}
	}
	return sizes
}

func main() {
	for region := 0; region < 25; region++ {
		heights := makeGrid(func(row, column int) int { return random(100000) })
		for pass := 0; pass < 8; pass++ {
			heights = smooth(heights)
		}
		sizes := basinSizes(heights)
		fmt.Println(len(sizes), slices.Max(sizes))
	}
}
