// Splits a web server's log into visits, and finds where they most often end.
package main

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
)

var seed int32 = 23

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

var sections = []string{"news", "shop", "help", "account", "search"}

type Visit struct {
	started, seen, pages int
	lastPath             string
}

func makeLog() string {
	var log strings.Builder
	now := 0
	for i := 0; i < 50000; i++ {
		now += random(3)
		fmt.Fprintf(&log, "%d 10.0.%d.%d GET /%s/%d", now, random(8), random(250), sections[random(5)], random(60))
		if random(3) == 0 {
			fmt.Fprintf(&log, "?ref=%d", random(1000))
		}
		if random(20) == 0 {
			log.WriteString(" 404\n")
		} else {
			log.WriteString(" 200\n")
		}
	}
	return log.String()
}

func visitsOf(log string) []*Visit {
	var visits []*Visit
	current := map[string]*Visit{}
	for _, line := range strings.Split(strings.TrimSuffix(log, "\n"), "\n") {
		fields := strings.Split(line, " ")
		if fields[4] != "200" {
			continue
		}
		now, _ := strconv.Atoi(fields[0])
		path, _, _ := strings.Cut(fields[3], "?")
		if visit, ok := current[fields[1]]; ok && now-visit.seen <= 1800 {
			visit.seen = now
			visit.pages++
			visit.lastPath = path
		} else {
			fresh := &Visit{now, now, 1, path}
			visits = append(visits, fresh)
			current[fields[1]] = fresh
		}
	}
	return visits
}

func main() {
	for day := 1; day <= 30; day++ {
		visits := visitsOf(makeLog())
		exits := map[string]int{}
		seconds, bounces := 0, 0
		for _, visit := range visits {
			exits[visit.lastPath]++
			seconds += visit.seen - visit.started
			if visit.pages == 1 {
				bounces++
			}
		}
		var paths []string
		for path := range exits {
			paths = append(paths, path)
		}
		sort.Slice(paths, func(i, j int) bool {
			a, b := paths[i], paths[j]
			if exits[a] != exits[b] {
				return exits[a] > exits[b]
			}
			return a < b
		})
		fmt.Println(len(visits), bounces, seconds, paths[0])
	}
}
