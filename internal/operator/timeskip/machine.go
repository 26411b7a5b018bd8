package timeskip

import (
	"debug/elf"
	"encoding/binary"
)

// machine is what differs between processors.
type machine struct {
	elf elf.Machine
	// symbol is the vDSO's name for clock_gettime.
	symbol string
	// stub is the code that takes its place. Right before it lie two copies of the time, in
	// nanoseconds since 1970. They are written first to last and read last to first, so
	// they are equal only when no write is under way. The stub gives that time for every
	// clock but those of processor time, which it leaves to the kernel.
	stub []byte
	// jump returns the code that goes on so many bytes from its own start.
	jump func(distance int) []byte
}

var machines = map[string]*machine{
	"amd64": {
		elf: elf.EM_X86_64, symbol: "__vdso_clock_gettime",
		stub: []byte{
			0x83, 0xff, 0x02, 0x74, 0x2d, // cmp edi, CLOCK_PROCESS_CPUTIME_ID; je kernel
			0x83, 0xff, 0x03, 0x74, 0x28, // cmp edi, CLOCK_THREAD_CPUTIME_ID; je kernel
			0x85, 0xff, 0x78, 0x24, // test edi, edi; js kernel
			0x48, 0x8b, 0x05, 0xe3, 0xff, 0xff, 0xff, // again: mov rax, [last]
			0x48, 0x3b, 0x05, 0xd4, 0xff, 0xff, 0xff, // cmp rax, [first]
			0x75, 0xf0, // jne again
			0x31, 0xd2, // xor edx, edx
			0xb9, 0x00, 0xca, 0x9a, 0x3b, // mov ecx, 1e9
			0x48, 0xf7, 0xf1, // div rcx
			0x48, 0x89, 0x06, // mov [rsi], rax
			0x48, 0x89, 0x56, 0x08, // mov [rsi+8], rdx
			0x31, 0xc0, 0xc3, // xor eax, eax; ret
			0xb8, 0xe4, 0x00, 0x00, 0x00, // kernel: mov eax, SYS_clock_gettime
			0x0f, 0x05, 0xc3, // syscall; ret
		},
		jump: func(distance int) []byte {
			const length = 5
			return binary.LittleEndian.AppendUint32([]byte{0xe9}, uint32(distance-length))
		},
	},
	"arm64": {
		elf: elf.EM_AARCH64, symbol: "__kernel_clock_gettime",
		stub: words(
			0x121f7809, // and w9, w0, #~1
			0x7100093f, // cmp w9, #CLOCK_PROCESS_CPUTIME_ID
			0x540001c0, // b.eq kernel
			0x37f801a0, // tbnz w0, #31, kernel
			0x58ffff49, // again: ldr x9, last
			0xd50339bf, // dmb ishld
			0x58fffeca, // ldr x10, first
			0xeb0a013f, // cmp x9, x10
			0x54ffff81, // b.ne again
			0xd299400a, // mov x10, #0xca00
			0xf2a7734a, // movk x10, #0x3b9a, lsl #16, which makes 1e9
			0x9aca092b, // udiv x11, x9, x10
			0x9b0aa56c, // msub x12, x11, x10, x9
			0xa900302b, // stp x11, x12, [x1]
			0xd2800000, // mov x0, #0
			0xd65f03c0, // ret
			0xd2800e28, // kernel: mov x8, #SYS_clock_gettime
			0xd4000001, // svc #0
			0xd65f03c0, // ret
		),
		jump: func(distance int) []byte {
			// Where branch targets are checked, a function must begin with bti c.
			const btiC, branch, offsetBits, length = 0xd503245f, 0x14000000, 1<<26 - 1, 4
			return words(btiC, branch|uint32((distance-length)/length)&offsetBits)
		},
	},
}

func words(instructions ...uint32) (code []byte) {
	for _, instruction := range instructions {
		code = binary.LittleEndian.AppendUint32(code, instruction)
	}
	return code
}
