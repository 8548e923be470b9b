// A store of keys and values that writes sorted runs, and merges those of like size.
package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
)

var seed int32 = 79

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

type Entry struct{ key, value string }

func merge(older, newer []Entry) []Entry {
	var merged []Entry
	at := 0
	for _, entry := range newer {
		for at < len(older) && older[at].key < entry.key {
			merged = append(merged, older[at])
			at++
		}
		if at < len(older) && older[at].key == entry.key {
			at++
		}
		merged = append(merged, entry)
	}
	return append(merged, older[at:]...)
}

func find(run []Entry, key string) (string, bool) {
	low, high := 0, len(run)
	for low < high {
		if middle := (low + high) / 2; run[middle].key < key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low < len(run) && run[low].key == key {
		return run[low].value, true
	}
	return "", false
}

type Store struct {
	recent map[string]string
	runs   [][]Entry
}

func (s *Store) put(key, value string) {
	s.recent[key] = value
	if len(s.recent) == 1000 {
		s.flush()
	}
}

func (s *Store) flush() {
	var run []Entry
	for _, key := range slices.Sorted(maps.Keys(s.recent)) {
		run = append(run, Entry{key, s.recent[key]})
	}
	clear(s.recent)
	for last := len(s.runs) - 1; last >= 0 && len(s.runs[last]) <= 2*len(run); last-- {
		run = merge(s.runs[last], run)
		s.runs = s.runs[:last]
	}
	s.runs = append(s.runs, run)
}

func (s *Store) get(key string) string {
	if value, ok := s.recent[key]; ok {
		return value
	}
	for i := len(s.runs) - 1; i >= 0; i-- {
		if value, ok := find(s.runs[i], key); ok {
			return value
		}
	}
	return ""
}

func main() {
	store := &Store{recent: map[string]string{}}
	found, bytes := 0, 0
	for step := 1; step <= 1200000; step++ {
		key := "user:" + strconv.Itoa(random(1+random(100000))) + ":name"
		switch action := random(10); {
		case action == 0:
			store.put(key, "")
		case action < 5:
			store.put(key, "value "+strconv.Itoa(step))
		default:
			value := store.get(key)
			if value != "" {
				found++
			}
			bytes += len(value)
		}
	}
	fmt.Println(found, bytes, len(store.runs), len(store.runs[0]))
}
