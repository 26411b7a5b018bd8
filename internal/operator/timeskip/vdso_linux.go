package timeskip

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
)

// patchSize is the room that the time and the stub take, at the very end of the vDSO.
const patchSize = 128

// dial sets the time that a process reads.
type dial struct {
	memory  *os.File
	address int64
}

// installDial patches a process that has yet to run its first instruction. The kernel
// copies the page that is written to, so no other process is touched.
func installDial(pid int, now time.Time) (d dial, err error) {
	start, end, err := findVDSO(pid)
	if err != nil {
		return d, err
	}
	memory, err := os.OpenFile(fmt.Sprintf("/proc/%d/mem", pid), os.O_RDWR, 0)
	if err != nil {
		return d, err
	}
	d = dial{memory: memory, address: end - patchSize}
	if err := d.patch(start, end, now); err != nil {
		return d, errors.Join(err, memory.Close())
	}
	return d, nil
}

func (d dial) patch(start, end int64, now time.Time) error {
	image := make([]byte, end-start)
	if _, err := d.memory.ReadAt(image, start); err != nil {
		return err
	}
	machine := machines[runtime.GOARCH]
	offset, err := findFunction(image, machine.symbol)
	if err != nil {
		return err
	}
	entry, stub := start+offset, d.address+int64(len(encode(now)))
	if _, err := d.memory.WriteAt(append(encode(now), machine.stub...), d.address); err != nil {
		return err
	}
	_, err = d.memory.WriteAt(machine.jump(int(stub-entry)), entry)
	return err
}

func findVDSO(pid int) (start, end int64, err error) {
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	if err != nil {
		return 0, 0, err
	}
	for line := range strings.Lines(string(maps)) {
		if strings.HasSuffix(line, " [vdso]\n") {
			_, err = fmt.Sscanf(line, "%x-%x", &start, &end)
			return start, end, err
		}
	}
	return 0, 0, errors.New("processes have no vDSO")
}

// findFunction returns where a function lies in a vDSO that has room for the patch.
func findFunction(image []byte, name string) (offset int64, err error) {
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return 0, err
	}
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return 0, err
	}
	symbol := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })
	segment := slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD })
	if symbol < 0 || segment < 0 {
		return 0, fmt.Errorf("the vDSO has no %s", name)
	}
	loaded := file.Progs[segment]
	if int(loaded.Off+loaded.Filesz) > len(image)-patchSize {
		return 0, errors.New("the vDSO has no room to spare")
	}
	return int64(symbols[symbol].Value - loaded.Vaddr + loaded.Off), nil
}

func encode(t time.Time) []byte {
	once := binary.NativeEndian.AppendUint64(nil, uint64(t.UnixNano()))
	return slices.Concat(once, once)
}

func (d dial) set(t time.Time) error {
	_, err := d.memory.WriteAt(encode(t), d.address)
	return err
}
