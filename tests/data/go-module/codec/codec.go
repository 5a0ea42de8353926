package codec

func Decode(data []byte) int {
	if len(data) == 0 {
		return 0
	}
	switch data[0] >> 6 {
	case 2:
		return ratio(data[0])
	case 3:
		return trailer(data)
	}
	return 0
}

func ratio(kind byte) int {
	return 100 / int(kind>>6-2)
}

func trailer(data []byte) int {
	return int(data[len(data)])
}
