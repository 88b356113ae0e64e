' Cells on their way to Python and back. xlmodel.udfs.cells is the other end.
Option Explicit

Private Const DAYS_TO_1904 As Long = 1462
Private Const SHORT_ENOUGH As Long = 128

' An argument as (values, formats, sheet, top row, left column, 1904 calendar).
' Value2 is the stored number. Value would cut a currency to four decimal places.
Public Function Packed(Optional given As Variant) As Variant
    If IsMissing(given) Then
        Packed = Array(Empty, "", "", 1, 1, False)
    ElseIf IsObject(given) Then
        Packed = PackedRange(UsedPart(given))
    Else
        Packed = Array(given, "", "", 1, 1, False)
    End If
End Function

Private Function PackedRange(ByVal block As Range) As Variant
    PackedRange = Array(block.Value2, Formats(block), block.Worksheet.Name, block.Row, block.Column, _
                        block.Worksheet.Parent.Date1904)
End Function

' A whole column has a million cells, and a table's spare rows thousands, nearly all of them empty.
Private Function UsedPart(ByVal block As Range) As Range
    Dim height As Long, breadth As Long
    If block.Areas.Count > 1 Then Err.Raise 5
    height = block.Rows.Count
    breadth = block.Columns.Count
    Do While height > SHORT_ENOUGH
        If Not IsBlank(block.Resize(height - height \ 2, breadth).Offset(height \ 2, 0)) Then Exit Do
        height = height \ 2
    Loop
    Do While breadth > SHORT_ENOUGH
        If Not IsBlank(block.Resize(height, breadth - breadth \ 2).Offset(0, breadth \ 2)) Then Exit Do
        breadth = breadth \ 2
    Loop
    Set UsedPart = block.Resize(height, breadth)
End Function

Private Function IsBlank(ByVal block As Range) As Boolean
    IsBlank = Application.WorksheetFunction.CountA(block) = 0
End Function

' One line for each rectangle that has one number format. Only the format tells a date or a percentage.
Private Function Formats(ByVal block As Range) As String
    Dim code As Variant, parts As Variant
    code = block.NumberFormat
    If IsNull(code) Then
        parts = Halves(block)
        Formats = Formats(parts(0)) & Formats(parts(1))
    ElseIf code <> "General" Then
        Formats = block.Address & " " & code & vbLf
    End If
End Function

' Across the shorter side, since the cells along a table's length are usually alike.
Public Function Halves(ByVal block As Range) As Variant
    Dim height As Long, breadth As Long
    height = block.Rows.Count
    breadth = block.Columns.Count
    If breadth > 1 And (breadth <= height Or height = 1) Then
        Halves = Array(block.Resize(height, breadth \ 2), _
                       block.Resize(height, breadth - breadth \ 2).Offset(0, breadth \ 2))
    Else
        Halves = Array(block.Resize(height \ 2, breadth), _
                       block.Resize(height - height \ 2, breadth).Offset(height \ 2, 0))
    End If
End Function

' Values as one text, the only thing that a macro returns alike on Windows and macOS.
' A cell like the one to its left is a ditto mark, which makes a row of copied formulas short.
Public Function Encoded(ByVal values As Variant) As String
    Dim lines() As String, fields() As String, field As String, previous As String, r As Long, c As Long
    If Not IsArray(values) Then
        Encoded = Tagged(values)
        Exit Function
    End If
    ReDim lines(LBound(values, 1) To UBound(values, 1))
    ReDim fields(LBound(values, 2) To UBound(values, 2))
    For r = LBound(values, 1) To UBound(values, 1)
        previous = ""
        For c = LBound(values, 2) To UBound(values, 2)
            field = Tagged(values(r, c))
            If field = previous And field <> "" Then fields(c) = """" Else fields(c) = field
            previous = field
        Next c
        lines(r) = Join(fields, Chr$(31))
    Next r
    Encoded = Join(lines, Chr$(30))
End Function

Private Function Tagged(ByVal cell As Variant) As String
    Select Case VarType(cell)
        Case vbEmpty: Tagged = ""
        Case vbString: Tagged = "'" & Replace(Replace(Replace(cell, Chr$(29), " "), Chr$(30), " "), Chr$(31), " ")
        Case vbBoolean: Tagged = IIf(cell, "?1", "?0")
        Case vbError: Tagged = "#" & CLng(cell)
        Case Else: Tagged = "=" & Str$(CDbl(cell))
    End Select
End Function

' The table that starts at items(start): its height, its breadth, then its cells row by row.
Public Function Table(items As Variant, ByVal start As Long, ByVal blank As Variant, ByVal from1904 As Boolean) As Variant
    Dim values() As Variant, r As Long, c As Long, index As Long
    ReDim values(1 To CLng(items(start)), 1 To CLng(items(start + 1)))
    index = start + 2
    For r = 1 To UBound(values, 1)
        For c = 1 To UBound(values, 2)
            values(r, c) = Decoded(items(index), blank, from1904)
            index = index + 1
        Next c
    Next r
    Table = values
End Function

' Val and Str use a decimal point in every locale.
Private Function Decoded(ByVal item As Variant, ByVal blank As Variant, ByVal from1904 As Boolean) As Variant
    If VarType(item) <> vbString Then
        Decoded = item
        Exit Function
    End If
    Select Case Left$(item, 1)
        Case "": Decoded = blank
        Case "'": Decoded = Mid$(item, 2)
        Case "?": Decoded = (item = "?1")
        Case "#": Decoded = CVErr(Val(Mid$(item, 2)))
        Case "@": Decoded = Val(Mid$(item, 2)) - IIf(from1904, DAYS_TO_1904, 0)
        Case Else: Decoded = Val(Mid$(item, 2))
    End Select
End Function
