' What follows is xlmodel's. These settings are fixed: no sheet or file is consulted.
Private Function GetConfig(ByVal key As String, Optional ByVal fallback As Variant = "") As Variant
    Select Case key
        Case "INTERPRETER_WIN": GetConfig = {windows}
        Case "INTERPRETER_MAC": GetConfig = {mac}
        Case "ADD_WORKBOOK_TO_PYTHONPATH": GetConfig = "false"
        Case "USE UDF SERVER": GetConfig = True
        Case Else: GetConfig = fallback
    End Select
End Function

' Whether RunPython returns only when Python has finished.
Public Function Waits() As Boolean
    #If Mac Then
        Waits = False
    #Else
        Waits = True
    #End If
End Function

' On macOS, Excel opens files without asking only from its own sandbox.
Public Function DraftFolder() As String
    #If Mac Then
        DraftFolder = Environ("HOME") & "/"
    #Else
        DraftFolder = Environ("TEMP") & "\"
    #End If
End Function

Public Sub Tell(ByVal message As String)
    MsgBox message, vbInformation, "xlmodel"
End Sub
