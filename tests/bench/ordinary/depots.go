// Places depots among customers by k-means, and plans a round trip from each.
package main

import (
	"fmt"
	"math"
	"slices"
)

var seed int32 = 73

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

type Point struct{ x, y float64 }

func squaredDistance(a, b Point) float64 { return (a.x-b.x)*(a.x-b.x) + (a.y-b.y)*(a.y-b.y) }

func nearest(places []Point, target Point) int {
	best, least := 0, squaredDistance(places[0], target)
	for i, place := range places {
		if distance := squaredDistance(place, target); distance < least {
			best, least = i, distance
		}
	}
	return best
}

func assign(customers, depots []Point) [][]Point {
	groups := make([][]Point, len(depots))
	for _, customer := range customers {
		i := nearest(depots, customer)
		groups[i] = append(groups[i], customer)
	}
	return groups
}

func centre(group []Point) Point {
	x, y := 0.0, 0.0
	for _, point := range group {
		x += point.x
		y += point.y
	}
	return Point{x / float64(len(group)), y / float64(len(group))}
}

func roundTrip(depot Point, group []Point) float64 {
	left := slices.Clone(group)
	here, length := depot, 0.0
	for len(left) > 0 {
		i := nearest(left, here)
		length += math.Sqrt(squaredDistance(here, left[i]))
		here = left[i]
		left = slices.Delete(left, i, i+1)
	}
	return length + math.Sqrt(squaredDistance(here, depot))
}

func main() {
	for range 12 {
		var customers []Point
		for range 20000 {
			x := float64(random(1000000)) / 1000
			customers = append(customers, Point{x, float64(random(1000000)) / 1000})
		}
		depots := slices.Clone(customers[:40])
		for range 30 {
			for i, group := range assign(customers, depots) {
				if len(group) > 0 {
					depots[i] = centre(group)
				}
			}
		}
		total := 0.0
		for i, group := range assign(customers, depots) {
			total += roundTrip(depots[i], group)
		}
		fmt.Printf("%.1f\n", total)
	}
}
