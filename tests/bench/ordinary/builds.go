// Finds what a change makes out of date among a project's targets, and how long rebuilding takes.
package main

import "fmt"

var seed int32 = 67

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

type Target struct {
	name    string
	seconds int
	needs   []string
}

type Project struct {
	targets map[string]*Target
	users   map[string][]string
}

func (p *Project) add(target *Target) {
	p.targets[target.name] = target
	for _, need := range target.needs {
		p.users[need] = append(p.users[need], target.name)
	}
}

func (p *Project) outdatedBy(changed string) []string {
	seen := map[string]bool{changed: true}
	outdated := []string{changed}
	pending := []string{changed}
	for len(pending) > 0 {
		name := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, user := range p.users[name] {
			if !seen[user] {
				seen[user] = true
				outdated = append(outdated, user)
				pending = append(pending, user)
			}
		}
	}
	return outdated
}

func (p *Project) finishTime(name string, times map[string]int) int {
	if known := times[name]; known >= 0 {
		return known
	}
	target := p.targets[name]
	start := 0
	for _, need := range target.needs {
		start = max(start, p.finishTime(need, times))
	}
	times[name] = start + target.seconds
	return start + target.seconds
}

func nameOf(index int) string { return fmt.Sprintf("//lib/part%d:unit%d", index/20, index%20) }

func main() {
	project := &Project{map[string]*Target{}, map[string][]string{}}
	for i := 0; i < 5000; i++ {
		target := &Target{name: nameOf(i), seconds: 1 + random(30)}
		count := 0
		if i > 0 {
			count = 1 + random(5)
		}
		for need := 0; need < count; need++ {
			target.needs = append(target.needs, nameOf(i-1-random(min(i, 400))))
		}
		project.add(target)
	}
	for week := 0; week < 10; week++ {
		rebuilt, waited := 0, 0
		for change := 0; change < 150; change++ {
			outdated := project.outdatedBy(nameOf(random(5000)))
			times := map[string]int{}
			for _, name := range outdated {
				times[name] = -1
			}
			longest := 0
			for _, name := range outdated {
				longest = max(longest, project.finishTime(name, times))
			}
			rebuilt += len(outdated)
			waited += longest
		}
		fmt.Println(rebuilt, waited)
	}
}
