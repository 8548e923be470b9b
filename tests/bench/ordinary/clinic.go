// Simulates patients who queue at the departments of a clinic, one event at a time.
package main

import (
	"container/heap"
	"fmt"
	"slices"
)

type Patient struct {
	id, arrived, queued int
	route               []int
	step                int
}

type Event struct {
	time, order int
	patient     *Patient
	isDone      bool
}

var seed int32 = 23

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

type Department struct {
	name          string
	free, minutes int
	waiting       []*Patient
	waits         []int
}

type Events []*Event

func (e Events) Len() int      { return len(e) }
func (e Events) Swap(i, j int) { e[i], e[j] = e[j], e[i] }
func (e *Events) Push(x any)   { *e = append(*e, x.(*Event)) }
func (e Events) Less(i, j int) bool {
	if e[i].time != e[j].time {
		return e[i].time < e[j].time
	}
	return e[i].order < e[j].order
}

func (e *Events) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}

var departments = []*Department{
	{name: "reception", free: 45, minutes: 40}, {name: "triage", free: 40, minutes: 90},
	{name: "imaging", free: 85, minutes: 200}, {name: "laboratory", free: 62, minutes: 150},
	{name: "surgery", free: 165, minutes: 400}, {name: "pharmacy", free: 26, minutes: 60},
}
var events Events
var scheduled int

func schedule(time int, patient *Patient, isDone bool) {
	scheduled++
	heap.Push(&events, &Event{time, scheduled, patient, isDone})
}

func admit(id, time int) {
	route := []int{0}
	for department := 1; department < len(departments); department++ {
		if random(5) < 2 {
			route = append(route, department)
		}
	}
	schedule(time, &Patient{id, time, time, route, 0}, false)
}

func serve(department *Department, now int) {
	for department.free > 0 && len(department.waiting) > 0 {
		patient := department.waiting[0]
		department.waiting = department.waiting[1:]
		department.free--
		department.waits = append(department.waits, now-patient.queued)
		schedule(now+1+random(2*department.minutes), patient, true)
	}
}

func main() {
	stays := map[int]int{}
	admit(0, 0)
	for len(events) > 0 {
		event := heap.Pop(&events).(*Event)
		patient := event.patient
		department := departments[patient.route[patient.step]]
		if event.isDone {
			department.free++
			patient.step++
			if patient.step < len(patient.route) {
				schedule(event.time+random(10), patient, false)
			} else {
				stays[(event.time-patient.arrived)/60]++
			}
		} else {
			if patient.step == 0 && patient.id < 600000 {
				admit(patient.id+1, event.time+random(3))
			}
			patient.queued = event.time
			department.waiting = append(department.waiting, patient)
		}
		serve(department, event.time)
	}
	for _, department := range departments {
		waits := slices.Clone(department.waits)
		slices.Sort(waits)
		count := len(waits)
		fmt.Println(department.name, count, waits[count/2], waits[count*99/100])
	}
	fmt.Println(len(stays), stays[5])
}
