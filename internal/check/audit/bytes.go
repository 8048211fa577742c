package audit

// wordByte is the lower-case form of each byte that base64 is written with.
var wordByte = func() (table [256]byte) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyz0123456789+/_-") {
		table[c] = c
	}
	for c := byte('A'); c <= 'Z'; c++ {
		table[c] = c + 'a' - 'A'
	}
	return table
}()

// wordMask is all ones for those bytes.
var wordMask = func() (table [256]byte) {
	for c, lower := range wordByte {
		if lower != 0 {
			table[c] = 0xff
		}
	}
	return table
}()

// cueByte keeps letters, digits and the first byte of a Chinese character, and makes the rest 0.
var cueByte = func() (table [256]byte) {
	for c := range table {
		if isAlnum(byte(c)) || c >= 0xe0 {
			table[c] = byte(c)
		}
	}
	return table
}()

// ordinaryByte is the plain form of each byte that means the same wherever it stands.
var ordinaryByte = func() [256]byte {
	table := wordByte
	for _, c := range []byte(" !#%*,.:<=>?@{}~") {
		table[c] = c
	}
	table['\t'] = ' '
	return table
}()

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isAlnum(c byte) bool  { return wordByte[c] >= '0' && c != '_' }
func inName(c byte) bool   { return wordByte[c] >= '0' }
