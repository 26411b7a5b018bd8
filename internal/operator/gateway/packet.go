package gateway

import (
	"encoding/binary"
	"math"
	"net/netip"
	"slices"
)

// The layouts are those of RFC 791 (IPv4), RFC 9293 (TCP) and RFC 768 (UDP).
const (
	ethernetHeader, ipHeader, tcpHeader, udpHeader = 14, 20, 20, 8

	largestFrame = ethernetHeader + math.MaxUint16

	tcp, udp = 6, 17

	synFlag, resetFlag, ackFlag = 0x02, 0x04, 0x10
)

var bigEndian = binary.BigEndian

// packet is TCP or UDP, in IPv4, in an Ethernet frame.
type packet struct {
	ethernet []byte
	protocol byte
	from, to netip.AddrPort
	// segment is the TCP or UDP header, and what follows it.
	segment []byte
}

// parse is false for a frame of any other sort. The packet shares the frame's memory.
func parse(frame []byte) (p packet, ok bool) {
	if len(frame) < ethernetHeader+ipHeader {
		return p, false
	}
	ip := frame[ethernetHeader:]
	version, headerLength, length := ip[0]>>4, int(ip[0]&0x0f)*4, int(bigEndian.Uint16(ip[2:]))
	const moreFragmentsAndOffset = 0x3fff
	isFragment := bigEndian.Uint16(ip[6:])&moreFragmentsAndOffset != 0
	p.ethernet, p.protocol = frame[:ethernetHeader], ip[9]
	shortest := udpHeader
	if p.protocol == tcp {
		shortest = tcpHeader
	}
	if version != 4 || isFragment || length > len(ip) || length < headerLength+shortest {
		return p, false
	}
	p.segment = ip[headerLength:length]
	p.from = netip.AddrPortFrom(netip.AddrFrom4([4]byte(ip[12:])), bigEndian.Uint16(p.segment))
	p.to = netip.AddrPortFrom(netip.AddrFrom4([4]byte(ip[16:])), bigEndian.Uint16(p.segment[2:]))
	return p, p.protocol == tcp || p.protocol == udp
}

func (p packet) clone() packet {
	p.ethernet, p.segment = slices.Clone(p.ethernet), slices.Clone(p.segment)
	return p
}

// between returns the packet with other addresses.
func (p packet) between(from, to netip.AddrPort) packet {
	p.from, p.to = from, to
	return p
}

// opens and sequence are for TCP, and payload for UDP.
func (p packet) opens() bool      { return p.segment[13]&(synFlag|ackFlag) == synFlag }
func (p packet) sequence() uint32 { return bigEndian.Uint32(p.segment[4:]) }
func (p packet) payload() []byte  { return p.segment[udpHeader:] }

// refusal is the reply to a connection's first packet from a port on which nothing listens.
func (p packet) refusal() packet {
	reply := p.between(p.to, p.from)
	reply.segment = make([]byte, tcpHeader)
	bigEndian.PutUint32(reply.segment[8:], p.sequence()+1)
	reply.segment[12], reply.segment[13] = tcpHeader/4<<4, resetFlag|ackFlag
	return reply
}

// datagramBack is a reply to a UDP packet.
func (p packet) datagramBack(payload []byte) packet {
	reply := p.between(p.to, p.from)
	reply.segment = append(make([]byte, udpHeader), payload...)
	bigEndian.PutUint16(reply.segment[4:], uint16(len(reply.segment)))
	return reply
}

// frame encodes the packet, with its addresses and checksums.
func (p packet) frame() []byte {
	const version4, dontFragment, timeToLive = 0x45, 0x40, 64
	frame := slices.Concat(p.ethernet, []byte{version4, 0, 0, 0, 0, 0, dontFragment, 0, timeToLive, p.protocol, 0, 0},
		p.from.Addr().AsSlice(), p.to.Addr().AsSlice(), p.segment)
	ip, segment := frame[ethernetHeader:][:ipHeader], frame[ethernetHeader+ipHeader:]
	bigEndian.PutUint16(ip[2:], uint16(ipHeader+len(segment)))
	bigEndian.PutUint16(ip[10:], checksum(ip))

	bigEndian.PutUint16(segment, p.from.Port())
	bigEndian.PutUint16(segment[2:], p.to.Port())
	if p.protocol == tcp {
		// UDP's may be left out, and datagramBack does.
		clear(segment[16:18])
		addresses, rest := ip[12:], bigEndian.AppendUint16([]byte{0, tcp}, uint16(len(segment)))
		bigEndian.PutUint16(segment[16:], checksum(addresses, rest, segment))
	}
	return frame
}

// checksum is that of RFC 1071. Only the last part may have an odd length.
func checksum(parts ...[]byte) uint16 {
	var sum uint64
	for _, part := range parts {
		for ; len(part) > 1; part = part[2:] {
			sum += uint64(bigEndian.Uint16(part))
		}
		if len(part) == 1 {
			sum += uint64(part[0]) << 8
		}
	}
	for sum > math.MaxUint16 {
		sum = sum>>16 + sum&math.MaxUint16
	}
	return ^uint16(sum)
}
