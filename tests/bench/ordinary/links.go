// Reads the links between pages, ranks the pages, and finds how far each is from the best.
package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var seed int32 = 53

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

type Page struct {
	url            string
	links          []*Page
	rank, gathered float64
	distance       int
}

const pageCount = 60000

func makeUrl(number int) string {
	return "site" + strconv.Itoa(number%700) + ".example/articles/" + strconv.Itoa(number)
}

func makeCrawl() []string {
	var lines []string
	for range 600000 {
		source := makeUrl(random(pageCount))
		lines = append(lines, source+" -> "+makeUrl(random(1+random(pageCount))))
	}
	return lines
}

var byUrl = map[string]*Page{}
var pages []*Page

func pageAt(url string) *Page {
	page, ok := byUrl[url]
	if !ok {
		page = &Page{url: url, rank: 1, distance: -1}
		pages = append(pages, page)
		byUrl[url] = page
	}
	return page
}

func spreadRanks() {
	for _, page := range pages {
		if len(page.links) == 0 {
			continue
		}
		share := page.rank / float64(len(page.links))
		for _, target := range page.links {
			target.gathered += share
		}
	}
	for _, page := range pages {
		page.rank = 0.15 + 0.85*page.gathered
		page.gathered = 0
	}
}

func farthestFrom(start *Page) int {
	for _, page := range pages {
		page.distance = -1
	}
	start.distance = 0
	queue := []*Page{start}
	for at := 0; at < len(queue); at++ {
		page := queue[at]
		for _, target := range page.links {
			if target.distance < 0 {
				target.distance = page.distance + 1
				queue = append(queue, target)
			}
		}
	}
	return queue[len(queue)-1].distance
}

func main() {
	for _, line := range makeCrawl() {
		ends := strings.Split(line, " -> ")
		source := pageAt(ends[0])
		source.links = append(source.links, pageAt(ends[1]))
	}
	for range 60 {
		spreadRanks()
	}

	bySite := map[string]float64{}
	for _, page := range pages {
		bySite[page.url[:strings.Index(page.url, "/")]] += page.rank
	}
	best := ""
	for site, rank := range bySite {
		if rank > bySite[best] {
			best = site
		}
	}
	fmt.Printf("%s %.3f\n", best, bySite[best])

	slices.SortStableFunc(pages, func(a, b *Page) int { return cmp.Compare(b.rank, a.rank) })
	for _, page := range pages[:20] {
		fmt.Printf("%s %.3f %d\n", page.url, page.rank, farthestFrom(page))
	}
}
